// LibRaw, loaded on first use. Of its structures only `sizes` and a processed image may be touched: the rest move from
// version to version.
#pragma once

#include <libraw/libraw.h>

#define RAW_CALLS(CALL) \
    CALL(libraw_init) CALL(libraw_close) CALL(libraw_unpack_thumb) CALL(libraw_dcraw_make_mem_thumb) \
    CALL(libraw_unpack) CALL(libraw_set_demosaic) CALL(libraw_get_cam_mul) CALL(libraw_set_user_mul) \
    CALL(libraw_dcraw_process) CALL(libraw_dcraw_make_mem_image) CALL(libraw_dcraw_clear_mem) \
    CALL(libraw_open_buffer)
#define RAW_FIELD(name) __typeof__(name) *name;

typedef struct { RAW_CALLS(RAW_FIELD) } RawCalls;

/// NULL if the library is not installed.
const RawCalls *raw_calls(void);

static inline const unsigned char *raw_image_bytes(const libraw_processed_image_t *image) { return image->data; }
static inline libraw_image_sizes_t raw_sizes(const libraw_data_t *file) { return file->sizes; }
