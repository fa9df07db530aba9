#pragma once
#include <iconv.h>
#include <stdint.h>

// ICU's functions have its version in their names, through macros that Swift cannot see.

// The likeliest encoding, or NULL. ICU's confidence is from 0 to 100.
const char *text_likeliest_encoding(const void *bytes, int32_t count, int32_t *confidence);
// The encoding that a byte-order mark at the start names, or NULL.
const char *text_marked_encoding(const void *bytes, int32_t count);
// Loads, for good, iconv's converter for each encoding that ICU can name.
void text_load_converters(void);
