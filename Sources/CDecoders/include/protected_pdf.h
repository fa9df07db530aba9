// A PDF with its password, through poppler's library: its programs take a password only as an argument.
// A process opens one document, and then ends.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// False if the library is not installed.
bool protected_pdf_load_library(void);

typedef struct {
    void *page;
    int page_count;
    double width, height;
} PDFPage;

enum { PROTECTED_PDF_OPEN, PROTECTED_PDF_WRONG_PASSWORD, PROTECTED_PDF_MALFORMED };

/// Pages count from 0.
int protected_pdf_open(const uint8_t *bytes, size_t size, const char *password, int number, PDFPage *page);

/// UTF-8, or NULL.
const char *protected_pdf_text(const PDFPage *page);

/// Draws one rectangle of the page as it is when enlarged by `scale`, as red, green and blue.
bool protected_pdf_draw(const PDFPage *page, double scale, double left, double top, int width, int height,
                        uint8_t *pixels);
