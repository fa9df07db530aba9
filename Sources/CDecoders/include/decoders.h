// The libraries that read files. The small ones are linked, and the heavy ones are loaded on first use.
#pragma once
#include <csv.h>
#include <gif_lib.h>
#include <jansson.h>
#include <lcms2.h>
#include <libexif/exif-data.h>
#include <libheif/heif.h>
#include <spng.h>
#include <webp/demux.h>

#include "archive_file.h"
#include "jpeg_file.h"
#include "protected_pdf.h"
#include "raw_file.h"
#include "video_file.h"
#include "vips_file.h"

// Swift does not see through these macros.
static const cmsUInt32Number LCMS_RGB = TYPE_RGB_8, LCMS_INVERTED_INKS = TYPE_CMYK_8_REV;

#define HEIF_CALLS(CALL) \
    CALL(init) CALL(get_version_number) CALL(have_decoder_for_format) \
    CALL(context_alloc) CALL(context_free) CALL(context_read_from_memory_without_copy) \
    CALL(context_get_primary_image_handle) CALL(image_handle_release) \
    CALL(image_handle_get_width) CALL(image_handle_get_height) CALL(decode_image) \
    CALL(image_handle_get_list_of_metadata_block_IDs) CALL(image_handle_get_metadata_size) \
    CALL(image_handle_get_metadata) CALL(image_handle_has_alpha_channel) \
    CALL(image_handle_get_raw_color_profile_size) CALL(image_handle_get_raw_color_profile) \
    CALL(image_handle_get_nclx_color_profile) CALL(nclx_color_profile_free) \
    CALL(image_get_width) CALL(image_get_height) CALL(image_get_plane_readonly) CALL(image_release)

#define HEIF_FIELD(name) __typeof__(heif_##name) *name;
typedef struct { HEIF_CALLS(HEIF_FIELD) } HeifCalls;

/// NULL if the library is not installed.
const HeifCalls *heif_calls(void);
