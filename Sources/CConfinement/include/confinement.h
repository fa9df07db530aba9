// Starts a program inside Landlock and seccomp. Calls return -1 and set errno on failure.
#pragma once

#include <linux/prctl.h>
#include <linux/sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

long confinement_landlock_version(void);

/// A Landlock ruleset that forbids all that this kernel can forbid, but for what is then allowed.
int confinement_make_ruleset(bool allows_abstract_sockets);

enum { CONFINEMENT_READ = 1, CONFINEMENT_DEVICE = 2, CONFINEMENT_CONNECT = 4 };

/// Grants one of the above for a file, or for all below a folder.
int confinement_allow_path(int ruleset, const char *path, int grant);

/// Lets the child read the shared libraries that this process has loaded, wherever they are installed.
void confinement_allow_loaded_libraries(int ruleset);

/// Allows a system call if `(argument & mask) == value`. A mask of 0 allows it always.
typedef struct {
    const char *name;
    unsigned argument;
    uint64_t mask, value;
} AllowedCall;

/// A memory file holding a seccomp program under which every other call fails with ENOSYS.
int confinement_compile_filter(const AllowedCall *calls, size_t count);

/// Puts a confined process, with all its threads, under such a program too.
int confinement_apply_filter(const AllowedCall *calls, size_t count);

enum { CONFINEMENT_MOST_DESCRIPTORS = 8 };

typedef struct {
    /// -1 for a child that shuts itself off from all files.
    int ruleset;
    int filter;
    /// In bytes. An address space of 0 is not limited.
    uint64_t memory, address_space;
} ConfinedBounds;

/// Returns once the program runs. The kernel kills it when the calling *thread* ends.
/// Each of `descriptors` becomes the child's descriptor of its index, and it gets no others.
pid_t confinement_launch(const char *path, char *const *arguments, char *const *environment, const int *descriptors,
                         int descriptor_count, ConfinedBounds bounds);

/// Starts a program with all the user's rights, in a session of its own. Its descriptors are 0, 1 and 2 only.
pid_t launch_trusted(const char *path, char *const *arguments, char *const *environment, const int descriptors[3]);
