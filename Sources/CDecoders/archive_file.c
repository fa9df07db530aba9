#include "archive_file.h"

#include <locale.h>

#include "loading.h"

const ArchiveCalls *archive_calls(void) {
    static ArchiveCalls calls;
    static void *library;
    if (!library) {
        // It gives names in the encoding of the locale.
        setlocale(LC_CTYPE, "C.UTF-8");
        library = dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL);
    }
    return library ARCHIVE_CALLS(FOUND_CALL) ? &calls : NULL;
}
