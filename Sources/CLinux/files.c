#define _GNU_SOURCE
#include "files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

int linux_open_unnamed(int folder, mode_t mode) {
    return openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

int linux_rename_no_replace(int folder, const char *from, const char *to) {
    return renameat2(folder, from, folder, to, RENAME_NOREPLACE);
}

int linux_bypass_cache(int descriptor, int is_on) {
    int flags = fcntl(descriptor, F_GETFL);
    return flags < 0 ? -1 : fcntl(descriptor, F_SETFL, is_on ? flags | O_DIRECT : flags & ~O_DIRECT);
}

int linux_syncfs(int descriptor) { return syncfs(descriptor); }

int linux_start_writeback(int descriptor, off_t offset, off_t count) {
    return sync_file_range(descriptor, offset, count, SYNC_FILE_RANGE_WRITE);
}

int linux_syncfs_is_reliable(int descriptor) {
    struct utsname kernel;
    if (uname(&kernel) != 0 || strverscmp(kernel.release, "5.8") < 0) return 0;
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0) return 0;
    switch ((unsigned)system.f_type) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case TMPFS_MAGIC:
        return 1;
    default:
        return 0;
    }
}

int linux_is_on_file_system(int descriptor, const char *type) {
    struct stat file;
    FILE *table = fstat(descriptor, &file) == 0 ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!table) return 0;
    char *line = NULL, listed[32];
    size_t room = 0;
    int is_found = 0;
    while (!is_found && getline(&line, &room, table) > 0) {
        // Spaces in paths are escaped, so this is the mark before the type.
        const char *mark = strstr(line, " - ");
        unsigned major, minor;
        is_found = mark && sscanf(line, "%*u %*u %u:%u", &major, &minor) == 2 && makedev(major, minor) == file.st_dev &&
                   sscanf(mark, " - %31s", listed) == 1 && strcmp(listed, type) == 0;
    }
    free(line);
    fclose(table);
    return is_found;
}
