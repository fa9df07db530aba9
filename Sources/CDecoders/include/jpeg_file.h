// libjpeg reports failures by longjmp, which must not cross Swift's frames.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int width, height;
    /// Its pixels are cyan, magenta, yellow and black, each inverted.
    bool is_inked;
    /// An ICC profile, which the caller frees, or NULL.
    uint8_t *profile;
    unsigned profile_size;
} JPEGHeader;

bool jpeg_file_header(const uint8_t *file, size_t size, JPEGHeader *header);

enum { JPEG_FILE_FAILED, JPEG_FILE_WHOLE, JPEG_FILE_PARTIAL };

/// Decodes one rectangle of the picture as it is when shrunk by `divisor`, which is 1, 2, 4 or 8.
int jpeg_file_decode(const uint8_t *file, size_t size, int divisor, int left, int top, int width, int height,
                     uint8_t *pixels);

/// Returns the length, or 0 if it does not fit.
size_t jpeg_file_encode(const uint8_t *pixels, int width, int height, int quality, uint8_t *file, size_t room);
