#define _GNU_SOURCE
#include "confinement.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

static int allow(scmp_filter_ctx filter, const AllowedCall *call) {
    const int number = seccomp_syscall_resolve_name(call->name);
    // Each architecture lacks some of the calls.
    if (number < 0) return 0;
    const struct scmp_arg_cmp condition = {call->argument, SCMP_CMP_MASKED_EQ, call->mask, call->value};
    return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, number, call->mask != 0, &condition);
}

int confinement_compile_filter(const AllowedCall *calls, size_t count) {
    const int program = memfd_create("filter", MFD_CLOEXEC);
    if (program < 0) return -1;
    // ENOSYS makes libraries fall back from newer calls, such as clone3, to older ones whose arguments can be judged.
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int result = filter ? 0 : -ENOMEM;
    for (size_t index = 0; index < count && result == 0; index++) result = allow(filter, &calls[index]);
    if (result == 0) result = seccomp_export_bpf(filter, program);
    if (filter) seccomp_release(filter);
    if (result == 0) return program;
    close(program);
    errno = -result;
    return -1;
}
