#include "protected_pdf.h"

#include <stdlib.h>
#include <string.h>

#include "loading.h"

// Declared here, so that building needs neither poppler's headers nor cairo's. Both keep these calls as they are.
typedef struct {
    uint32_t domain;
    int code;
} Failure;
// In poppler 22.12, the calls that read straight from memory crash on a wrong password.
void *g_memory_input_stream_new_from_data(const void *, ptrdiff_t, void *);
void *poppler_document_new_from_stream(void *, int64_t, const char *, void *, Failure **);
int poppler_document_get_n_pages(void *);
void *poppler_document_get_page(void *, int);
void poppler_page_get_size(void *, double *, double *), poppler_page_render(void *, void *);
char *poppler_page_get_text(void *);
void *cairo_image_surface_create_for_data(void *, int, int, int, int), *cairo_create(void *);
void cairo_translate(void *, double, double), cairo_scale(void *, double, double), cairo_surface_flush(void *);
enum { POPPLER_ERROR_ENCRYPTED = 1, CAIRO_FORMAT_RGB24 = 1 };

#define POPPLER_CALLS(CALL) \
    CALL(g_memory_input_stream_new_from_data) CALL(poppler_document_new_from_stream) \
    CALL(poppler_document_get_n_pages) \
    CALL(poppler_document_get_page) CALL(poppler_page_get_size) CALL(poppler_page_render) \
    CALL(poppler_page_get_text) CALL(cairo_image_surface_create_for_data) CALL(cairo_create) CALL(cairo_translate) \
    CALL(cairo_scale) CALL(cairo_surface_flush)

static struct { POPPLER_CALLS(CALL_FIELD) } calls;

bool protected_pdf_load_library(void) {
    void *library = dlopen("libpoppler-glib.so.8", RTLD_LAZY | RTLD_LOCAL);
    return library POPPLER_CALLS(FOUND_CALL);
}

int protected_pdf_open(const uint8_t *bytes, size_t size, const char *password, int number, PDFPage *page) {
    Failure *failure = NULL;
    void *stream = calls.g_memory_input_stream_new_from_data(bytes, (ptrdiff_t)size, NULL);
    void *document = calls.poppler_document_new_from_stream(stream, (int64_t)size, password, NULL, &failure);
    if (failure && failure->code == POPPLER_ERROR_ENCRYPTED) return PROTECTED_PDF_WRONG_PASSWORD;
    if (!document || !(page->page = calls.poppler_document_get_page(document, number))) return PROTECTED_PDF_MALFORMED;
    page->page_count = calls.poppler_document_get_n_pages(document);
    calls.poppler_page_get_size(page->page, &page->width, &page->height);
    return PROTECTED_PDF_OPEN;
}

const char *protected_pdf_text(const PDFPage *page) { return calls.poppler_page_get_text(page->page); }

bool protected_pdf_draw(const PDFPage *page, double scale, double left, double top, int width, int height,
                        uint8_t *pixels) {
    const size_t area = (size_t)width * (size_t)height;
    uint32_t *paper = malloc(area * sizeof *paper);
    if (!paper) return false;
    memset(paper, 0xff, area * sizeof *paper);
    void *surface = calls.cairo_image_surface_create_for_data(paper, CAIRO_FORMAT_RGB24, width, height, width * 4);
    void *pen = calls.cairo_create(surface);
    calls.cairo_translate(pen, -left, -top);
    calls.cairo_scale(pen, scale, scale);
    calls.poppler_page_render(page->page, pen);
    calls.cairo_surface_flush(surface);
    for (size_t index = 0; index < area * 3; index++) pixels[index] = (uint8_t)(paper[index / 3] >> (16 - index % 3 * 8));
    return true;
}
