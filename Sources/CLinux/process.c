#define _GNU_SOURCE
#include "process.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <wchar.h>

int linux_forbid_dumps(void) {
    // One byte is too small for a file, and unlike 0 it also stops dumps that are piped to a collector. Children
    // inherit it, and are dumpable again after exec.
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) != 0) return -1;
    // A confined decoder has that limit already, and may not set any.
    const rlim_t wanted = limit.rlim_max == 0 ? 0 : 1;
    const struct rlimit tiny = {wanted, wanted};
    if ((limit.rlim_cur != wanted || limit.rlim_max != wanted) && setrlimit(RLIMIT_CORE, &tiny) != 0) return -1;
    return prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}

// With this byte malloc fills with zeros. Any other could spoil a calloc that runs on another thread during the switch.
void linux_overwrite_freed_memory(int is_on) { mallopt(M_PERTURB, is_on ? 0xff : 0); }

int linux_signal_is_ignored(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0) return -1;
    return action.sa_handler == SIG_IGN;
}

int linux_pipe(int ends[2], int is_blocking) { return pipe2(ends, O_CLOEXEC | (is_blocking ? 0 : O_NONBLOCK)); }

int linux_terminal_size(int descriptor, int *columns, int *rows) {
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return -1;
    *columns = size.ws_col;
    *rows = size.ws_row;
    return 0;
}

int linux_character_width(unsigned character) { return wcwidth((wchar_t)character); }

static char **arguments;

// glibc hands constructors the same arguments as main.
__attribute__((constructor)) static void note_arguments(int count, char **values) {
    (void)count;
    arguments = values;
}

char *const *linux_arguments(void) { return arguments; }
