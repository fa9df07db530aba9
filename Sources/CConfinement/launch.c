// The steps between clone and exec borrow the parent's memory, as in posix_spawn, so no key is ever copied.
// They may only make system calls, which is why they are written in C.
#define _GNU_SOURCE
#include "confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *path;
    char *const *arguments, *const *environment;
    const int *descriptors;
    int descriptor_count;
    ConfinedBounds bounds;
    struct sock_fprog filter;
    pid_t parent;
    int failure;
} Start;

static bool lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) return false;
    if (most < limit.rlim_max) limit.rlim_max = most;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static bool set_limits(ConfinedBounds bounds) {
    // A core limit of 1 is too small for a file, and unlike 0 it also stops dumps that are piped to a collector.
    return lower_limit(RLIMIT_CORE, 1) && lower_limit(RLIMIT_DATA, bounds.memory) &&
           lower_limit(RLIMIT_FSIZE, bounds.memory) &&
           (bounds.address_space == 0 || lower_limit(RLIMIT_AS, bounds.address_space));
}

static bool drop_privileges(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0;
}

static bool restrict_files(int ruleset) { return ruleset < 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) == 0; }

static bool arrange_descriptors(const Start *start) {
    const int count = start->descriptor_count;
    // Copies come first, since one descriptor may stand where another must go.
    int copies[CONFINEMENT_MOST_DESCRIPTORS];
    for (int index = 0; index < count; index++) {
        if ((copies[index] = fcntl(start->descriptors[index], F_DUPFD, count)) < 0) return false;
    }
    for (int index = 0; index < count; index++) {
        if (dup2(copies[index], index) < 0) return false;
    }
    return syscall(SYS_close_range, count, ~0U, 0) == 0;
}

static bool restore_signals(void) {
    const struct sigaction ordinary = {.sa_handler = SIG_DFL};
    for (int number = 1; number < NSIG; number++) sigaction(number, &ordinary, NULL);
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

static int become_program(void *argument) {
    Start *start = argument;
    if (setsid() >= 0 && chdir("/") == 0 && drop_privileges() && prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) == 0 &&
        getppid() == start->parent && restrict_files(start->bounds.ruleset) &&
        arrange_descriptors(start) && set_limits(start->bounds) && restore_signals() &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &start->filter, 0, 0) == 0) {
        execve(start->path, start->arguments, start->environment);
    }
    start->failure = errno ? errno : ESRCH;
    _exit(127);
}

pid_t confinement_launch(const char *path, char *const *arguments, char *const *environment, const int *descriptors,
                         int descriptor_count, ConfinedBounds bounds) {
    if (descriptor_count > CONFINEMENT_MOST_DESCRIPTORS) {
        errno = EMFILE;
        return -1;
    }
    struct sock_filter instructions[BPF_MAXINSNS];
    const ssize_t length = pread(bounds.filter, instructions, sizeof instructions, 0);
    if (length < 0) return -1;
    const struct sock_fprog filter = {(unsigned short)((size_t)length / sizeof *instructions), instructions};
    Start start = {path, arguments, environment, descriptors, descriptor_count, bounds, filter, getpid(), 0};

    // No handler of ours may run in the child while it shares our memory.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    _Alignas(16) char stack[64 * 1024];
    const pid_t child = clone(become_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &start);
    const int failure = child < 0 ? errno : start.failure;
    if (child > 0 && failure != 0) waitpid(child, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return failure == 0 ? child : -1;
}
