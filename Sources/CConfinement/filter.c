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

/// Returns 0 or a negative error number, as libseccomp does. `filter` is set if there is one to release.
static int build(scmp_filter_ctx *filter, const AllowedCall *calls, size_t count) {
    // ENOSYS makes libraries fall back from newer calls, such as clone3, to older ones whose arguments can be judged.
    *filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int result = *filter ? 0 : -ENOMEM;
    for (size_t index = 0; index < count && result == 0; index++) result = allow(*filter, &calls[index]);
    return result;
}

int confinement_compile_filter(const AllowedCall *calls, size_t count) {
    const int program = memfd_create("filter", MFD_CLOEXEC);
    if (program < 0) return -1;
    scmp_filter_ctx filter;
    int result = build(&filter, calls, count);
    if (result == 0) result = seccomp_export_bpf(filter, program);
    if (filter) seccomp_release(filter);
    if (result == 0) return program;
    close(program);
    errno = -result;
    return -1;
}

int confinement_apply_filter(const AllowedCall *calls, size_t count) {
    scmp_filter_ctx filter;
    int result = build(&filter, calls, count);
    // The parent has set no_new_privs, and its filter would refuse the call that sets it again.
    if (result == 0) result = seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, 0);
    if (result == 0) result = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    if (result == 0) result = seccomp_load(filter);
    if (filter) seccomp_release(filter);
    errno = -result;
    return result == 0 ? 0 : -1;
}
