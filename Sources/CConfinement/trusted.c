#define _GNU_SOURCE
#include "confinement.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>

pid_t launch_trusted(const char *path, char *const *arguments, char *const *environment, const int descriptors[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);

    int failure = 0;
    for (int index = 0; index < 3 && failure == 0; index++) {
        failure = posix_spawn_file_actions_adddup2(&actions, descriptors[index], index);
    }
    if (failure == 0) failure = posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    pid_t child = -1;
    if (failure == 0) failure = posix_spawn(&child, path, &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return failure == 0 ? child : -1;
}
