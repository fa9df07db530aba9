#include <utf8proc.h>

// For searching folded text. Before glibc 2.38 it is declared only under _GNU_SOURCE, which Swift does not set.
void *memmem(const void *whole, size_t whole_length, const void *part, size_t part_length);
