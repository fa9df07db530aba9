#include "decoders.h"

#include <dlfcn.h>

#define LOAD_CALL(name) && (calls->name = dlsym(library, "heif_" #name))

int load_heif_calls(HeifCalls *calls) {
    void *library = dlopen("libheif.so.1", RTLD_NOW | RTLD_LOCAL);
    return library HEIF_CALLS(LOAD_CALL);
}
