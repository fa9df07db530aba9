#include "text_encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

// Naming an encoding needs none of ICU's 31 MB of tables, and this takes their place when ICU is linked in.
__attribute__((visibility("hidden"))) const char U_ICUDATA_ENTRY_POINT[64] = {0};

const char *text_likeliest_encoding(const void *bytes, int32_t count, int32_t *confidence) {
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, bytes, count, &status);
    const UCharsetMatch *match = ucsdet_detect(detector, &status);
    const char *name = match ? ucsdet_getName(match, &status) : NULL;
    *confidence = match ? ucsdet_getConfidence(match, &status) : 0;
    ucsdet_close(detector);
    return name;
}

const char *text_marked_encoding(const void *bytes, int32_t count) {
    UErrorCode status = U_ZERO_ERROR;
    return ucnv_detectUnicodeSignature(bytes, count, NULL, &status);
}

void text_load_converters(void) {
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *names = ucsdet_getAllDetectableCharsets(NULL, &status);
    for (const char *name; (name = uenum_next(names, NULL, &status));) iconv_open("UTF-8", name);
    // ICU lists these under the names of their ISO cousins.
    for (char name[] = "windows-1250"; name[11] <= '6'; name[11]++) iconv_open("UTF-8", name);
}
