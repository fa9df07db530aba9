// libarchive, loaded on first use.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#define ARCHIVE_CALLS(CALL) \
    CALL(archive_read_new) CALL(archive_read_free) CALL(archive_read_support_format_zip) \
    CALL(archive_read_support_format_tar) CALL(archive_read_support_filter_gzip) CALL(archive_read_open_memory) \
    CALL(archive_read_open_fd) CALL(archive_read_open) CALL(archive_read_next_header) CALL(archive_read_data) \
    CALL(archive_entry_pathname) CALL(archive_entry_size) CALL(archive_entry_size_is_set) \
    CALL(archive_entry_mtime) CALL(archive_entry_filetype) CALL(archive_entry_hardlink) \
    CALL(archive_entry_is_encrypted)
#define ARCHIVE_FIELD(name) __typeof__(name) *name;

typedef struct { ARCHIVE_CALLS(ARCHIVE_FIELD) } ArchiveCalls;

/// NULL if the library is not installed.
const ArchiveCalls *archive_calls(void);
