#include "vips_file.h"

#include <stdio.h>
#include <string.h>

#include "loading.h"

// Declared here, since libvips's headers would bring a hundred packages to every build. These calls and numbers have
// been the same since version 8.10.
typedef void Image;
int vips_init(const char *);
void vips_cache_set_max(int), vips_concurrency_set(int), vips_area_unref(void *);
void g_object_unref(void *), g_free(void *);
const char *vips_foreign_find_load_buffer(const void *, size_t);
Image *vips_image_new_from_buffer(const void *, size_t, const char *, ...);
int vips_image_get_width(Image *), vips_image_get_height(Image *), vips_image_get_orientation(Image *);
int vips_image_get_n_pages(Image *), vips_image_get_n_subifds(Image *), vips_image_hasalpha(Image *);
int vips_image_get_blob(Image *, const char *, const void **, size_t *);
int vips_extract_area(Image *, Image **, int, int, int, int, ...), vips_extract_band(Image *, Image **, int, ...);
int vips_colourspace(Image *, Image **, int, ...), vips_flatten(Image *, Image **, ...);
int vips_resize(Image *, Image **, double, ...), vips_cast_uchar(Image *, Image **, ...);
void *vips_array_double_new(const double *, int), *vips_image_write_to_memory(Image *, size_t *);
enum { SRGB = 22 };

#define VIPS_CALLS(CALL) \
    CALL(vips_init) CALL(vips_cache_set_max) CALL(vips_concurrency_set) CALL(vips_area_unref) CALL(g_object_unref) \
    CALL(g_free) CALL(vips_foreign_find_load_buffer) CALL(vips_image_new_from_buffer) CALL(vips_image_get_width) \
    CALL(vips_image_get_height) CALL(vips_image_get_orientation) CALL(vips_image_get_n_pages) \
    CALL(vips_image_get_n_subifds) CALL(vips_image_hasalpha) CALL(vips_image_get_blob) CALL(vips_extract_area) \
    CALL(vips_extract_band) CALL(vips_colourspace) CALL(vips_flatten) CALL(vips_resize) CALL(vips_cast_uchar) \
    CALL(vips_array_double_new) CALL(vips_image_write_to_memory)

static struct { VIPS_CALLS(CALL_FIELD) } calls;

bool vips_file_load_library(void) {
    static bool is_loaded;
    if (is_loaded) return true;
    void *library = dlopen("libvips.so.42", RTLD_LAZY | RTLD_LOCAL);
    is_loaded = library VIPS_CALLS(FOUND_CALL) && calls.vips_init("pairsafe") == 0;
    if (!is_loaded) return false;
    calls.vips_cache_set_max(0);
    // Each thread takes buffers of its own, out of a bounded memory.
    calls.vips_concurrency_set(2);
    return true;
}

int vips_file_open(const uint8_t *bytes, size_t size, int page, VipsFile *file) {
    const char *loader = calls.vips_foreign_find_load_buffer(bytes, size);
    if (!loader) return VIPS_FILE_UNKNOWN;
    // Read in any other order, a large picture would be decoded into a temporary file.
    char options[64] = "access=sequential";
    if (page > 0) snprintf(options, sizeof options, "access=sequential,page=%d", page);
    Image *image = calls.vips_image_new_from_buffer(bytes, size, options, NULL);
    if (!image) return VIPS_FILE_MALFORMED;
    *file = (VipsFile){image,
                       calls.vips_image_get_width(image),
                       calls.vips_image_get_height(image),
                       calls.vips_image_get_orientation(image),
                       strstr(loader, "Tiff") ? calls.vips_image_get_n_pages(image) : 1,
                       calls.vips_image_get_n_subifds(image) > 0,
                       NULL,
                       0};
    calls.vips_image_get_blob(image, "icc-profile-data", &file->profile, &file->profile_size);
    return VIPS_FILE_OPEN;
}

bool vips_file_read(const VipsFile *file, int left, int top, int width, int height, int new_width, int new_height,
                    uint8_t *pixels) {
    enum { PART, COLOURED, OPAQUE, SHRUNK, BYTES, RGB, STEPS };
    Image *steps[STEPS] = {0};
    void *grey = calls.vips_array_double_new(&(double){128}, 1), *made = NULL;
    size_t size = 0;
    if (!calls.vips_extract_area(file->image, &steps[PART], left, top, width, height, NULL) &&
        !calls.vips_colourspace(steps[PART], &steps[COLOURED], SRGB, NULL) &&
        !(calls.vips_image_hasalpha(steps[COLOURED]) &&
          calls.vips_flatten(steps[COLOURED], &steps[OPAQUE], "background", grey, NULL)) &&
        !calls.vips_resize(steps[OPAQUE] ? steps[OPAQUE] : steps[COLOURED], &steps[SHRUNK], (double)new_width / width,
                           "vscale", (double)new_height / height, NULL) &&
        !calls.vips_cast_uchar(steps[SHRUNK], &steps[BYTES], NULL) &&
        !calls.vips_extract_band(steps[BYTES], &steps[RGB], 0, "n", 3, NULL)) {
        made = calls.vips_image_write_to_memory(steps[RGB], &size);
    }
    const bool is_read = made && size == (size_t)new_width * (size_t)new_height * 3;
    if (is_read) memcpy(pixels, made, size);
    calls.g_free(made);
    calls.vips_area_unref(grey);
    for (int step = 0; step < STEPS; step++) {
        if (steps[step]) calls.g_object_unref(steps[step]);
    }
    return is_read;
}

void vips_file_close(const VipsFile *file) { calls.g_object_unref(file->image); }
