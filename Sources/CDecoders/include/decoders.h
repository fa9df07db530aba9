// The picture libraries. The small ones are linked; libheif brings four video codecs, so it is loaded on first use.
#pragma once
#include <gif_lib.h>
#include <libexif/exif-data.h>
#include <libheif/heif.h>
#include <spng.h>
#include <turbojpeg.h>
#include <webp/demux.h>

#define HEIF_CALLS(CALL) \
    CALL(init) CALL(get_version_number) CALL(have_decoder_for_format) \
    CALL(context_alloc) CALL(context_free) CALL(context_read_from_memory_without_copy) \
    CALL(context_get_primary_image_handle) CALL(image_handle_release) \
    CALL(image_handle_get_width) CALL(image_handle_get_height) CALL(decode_image) \
    CALL(image_handle_get_list_of_metadata_block_IDs) CALL(image_handle_get_metadata_size) \
    CALL(image_handle_get_metadata) \
    CALL(image_get_width) CALL(image_get_height) CALL(image_get_plane_readonly) CALL(image_release)

#define HEIF_FIELD(name) __typeof__(heif_##name) *name;
typedef struct { HEIF_CALLS(HEIF_FIELD) } HeifCalls;

/// NULL if the library is not installed.
const HeifCalls *heif_calls(void);
