#include "jpeg_file.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>
// After jpeglib.h, which it needs.
#include <jerror.h>

// Each scan of a progressive file costs a pass over the whole picture.
enum { MOST_SCANS = 500 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf way_out;
    volatile bool has_lost_pixels;
} Faults;

static void give_up(j_common_ptr coder) { longjmp(((Faults *)coder->err)->way_out, 1); }

/// Most warnings are of odd headers and spare bytes, which cameras write and which cost nothing.
static void note(j_common_ptr coder, int level) {
    const int code = coder->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_MUST_RESYNC || code == JWRN_BOGUS_PROGRESSION)) {
        ((Faults *)coder->err)->has_lost_pixels = true;
    }
}

static void count_scans(j_common_ptr coder) {
    if (((j_decompress_ptr)coder)->input_scan_number > MOST_SCANS) give_up(coder);
}

static struct jpeg_error_mgr *manager_of(Faults *faults) {
    jpeg_std_error(&faults->manager);
    faults->manager.error_exit = give_up;
    faults->manager.emit_message = note;
    faults->has_lost_pixels = false;
    return &faults->manager;
}

static void start(j_decompress_ptr decoder, const uint8_t *file, size_t size) {
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, file, size);
    jpeg_save_markers(decoder, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(decoder, TRUE);
    if (decoder->out_color_space != JCS_CMYK) decoder->out_color_space = JCS_RGB;
}

bool jpeg_file_header(const uint8_t *file, size_t size, JPEGHeader *header) {
    Faults faults;
    struct jpeg_decompress_struct decoder = {.err = manager_of(&faults)};
    volatile bool is_read = false;
    if (!setjmp(faults.way_out)) {
        start(&decoder, file, size);
        *header = (JPEGHeader){(int)decoder.image_width, (int)decoder.image_height,
                               decoder.out_color_space == JCS_CMYK, NULL, 0};
        jpeg_read_icc_profile(&decoder, &header->profile, &header->profile_size);
        is_read = true;
    }
    jpeg_destroy_decompress(&decoder);
    return is_read;
}

int jpeg_file_decode(const uint8_t *file, size_t size, int divisor, int left, int top, int width, int height,
                     uint8_t *pixels) {
    Faults faults;
    struct jpeg_progress_mgr progress = {.progress_monitor = count_scans};
    struct jpeg_decompress_struct decoder = {.err = manager_of(&faults)};
    volatile int outcome = JPEG_FILE_FAILED;
    if (!setjmp(faults.way_out)) {
        start(&decoder, file, size);
        decoder.progress = &progress;
        decoder.scale_num = 1;
        decoder.scale_denom = (unsigned)divisor;
        jpeg_start_decompress(&decoder);
        // The library widens the strip to whole blocks.
        JDIMENSION first = (JDIMENSION)left, count = (JDIMENSION)width;
        jpeg_crop_scanline(&decoder, &first, &count);
        const size_t channels = (size_t)decoder.output_components, length = (size_t)width * channels;
        JSAMPARRAY row =
            decoder.mem->alloc_sarray((j_common_ptr)&decoder, JPOOL_IMAGE, count * (JDIMENSION)channels, 1);
        if (top > 0) jpeg_skip_scanlines(&decoder, (JDIMENSION)top);
        for (size_t y = 0; y < (size_t)height; y++) {
            if (jpeg_read_scanlines(&decoder, row, 1) != 1) give_up((j_common_ptr)&decoder);
            memcpy(pixels + y * length, row[0] + ((JDIMENSION)left - first) * channels, length);
        }
        outcome = faults.has_lost_pixels ? JPEG_FILE_PARTIAL : JPEG_FILE_WHOLE;
    }
    jpeg_destroy_decompress(&decoder);
    return outcome;
}

static void need_nothing(j_compress_ptr encoder) { (void)encoder; }

static boolean run_out_of_room(j_compress_ptr encoder) {
    give_up((j_common_ptr)encoder);
    return FALSE;
}

size_t jpeg_file_encode(const uint8_t *pixels, int width, int height, int quality, uint8_t *file, size_t room) {
    Faults faults;
    // The library's own writer to memory would move on to a buffer that nobody wipes.
    struct jpeg_destination_mgr output = {file, room, need_nothing, run_out_of_room, need_nothing};
    struct jpeg_compress_struct encoder = {.err = manager_of(&faults)};
    volatile size_t length = 0;
    if (!setjmp(faults.way_out)) {
        jpeg_create_compress(&encoder);
        encoder.dest = &output;
        encoder.image_width = (JDIMENSION)width;
        encoder.image_height = (JDIMENSION)height;
        encoder.input_components = 3;
        encoder.in_color_space = JCS_RGB;
        jpeg_set_defaults(&encoder);
        jpeg_set_quality(&encoder, quality, TRUE);
        jpeg_start_compress(&encoder, TRUE);
        for (size_t y = 0; y < (size_t)height; y++) {
            JSAMPROW row = (JSAMPROW)pixels + y * (size_t)width * 3;
            jpeg_write_scanlines(&encoder, &row, 1);
        }
        jpeg_finish_compress(&encoder);
        length = room - output.free_in_buffer;
    }
    jpeg_destroy_compress(&encoder);
    return length;
}
