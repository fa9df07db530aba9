#include "raw_file.h"

#include <stdio.h>

#include "loading.h"

// The number in the library's name changes with most releases. These are those of 0.20 to 0.22.
enum { OLDEST = 20, NEWEST = 25 };

const RawCalls *raw_calls(void) {
    static RawCalls calls;
    static void *library;
    for (int number = NEWEST; !library && number >= OLDEST; number--) {
        char name[32];
        snprintf(name, sizeof name, "libraw.so.%d", number);
        library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    }
    return library RAW_CALLS(FOUND_CALL) ? &calls : NULL;
}
