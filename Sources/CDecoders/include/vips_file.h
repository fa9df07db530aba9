// Any picture that libvips knows. Only one thread may call these.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// False if the library is not installed.
bool vips_file_load_library(void);

typedef struct {
    void *image;
    int width, height, orientation, page_count;
    /// A camera's raw file keeps its real picture in such a part, and a small one in front.
    bool has_inner_pictures;
    /// An ICC profile that lasts until the file is closed, or NULL.
    const void *profile;
    size_t profile_size;
} VipsFile;

enum { VIPS_FILE_OPEN, VIPS_FILE_UNKNOWN, VIPS_FILE_MALFORMED };

/// Reads only the header. Pages count from 0.
int vips_file_open(const uint8_t *bytes, size_t size, int page, VipsFile *file);

/// One rectangle, shrunk to exactly the new size, as red, green and blue over grey. It works once for each opening.
bool vips_file_read(const VipsFile *file, int left, int top, int width, int height, int new_width, int new_height,
                    uint8_t *pixels);

void vips_file_close(const VipsFile *file);
