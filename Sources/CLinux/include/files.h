// File calls and flags that Swift's Glibc module does not import. Each returns -1 and sets errno on failure.
#pragma once
#include <sys/types.h>

int linux_open_unnamed(int folder, mode_t mode);
int linux_rename_no_replace(int folder, const char *from, const char *to);
int linux_syncfs(int descriptor);
int linux_bypass_cache(int descriptor, int is_on);
int linux_start_writeback(int descriptor, off_t offset, off_t count);

/// 1 where syncfs is known to make every file durable. Network and FUSE file systems may ignore it, and before
/// Linux 5.8 it reports no lost write.
int linux_syncfs_is_reliable(int descriptor);

/// 1 if the mount table gives this type, such as "vfat", for the descriptor's file system. statfs cannot tell one
/// FUSE file system from another.
int linux_is_on_file_system(int descriptor, const char *type);
