#define _GNU_SOURCE
#include "files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

int linux_open_unnamed(int folder, mode_t mode) {
    return openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

int linux_rename_no_replace(int folder, const char *from, const char *to) {
    return renameat2(folder, from, folder, to, RENAME_NOREPLACE);
}

int linux_syncfs(int descriptor) { return syncfs(descriptor); }

int linux_start_writeback(int descriptor, off_t offset, off_t count) {
    return sync_file_range(descriptor, offset, count, SYNC_FILE_RANGE_WRITE);
}

int linux_syncfs_is_reliable(int descriptor) {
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
    struct stat file, root;
    FILE *table = fstat(descriptor, &file) == 0 ? setmntent("/proc/self/mounts", "re") : NULL;
    if (!table) return 0;
    struct mntent mount;
    char text[8192];
    int is_found = 0;
    // Only mounts of that type are looked at, since one whose server is gone never answers.
    while (!is_found && getmntent_r(table, &mount, text, sizeof text)) {
        is_found = strcmp(mount.mnt_type, type) == 0 && stat(mount.mnt_dir, &root) == 0 && root.st_dev == file.st_dev;
    }
    endmntent(table);
    return is_found;
}
