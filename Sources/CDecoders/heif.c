#include "decoders.h"

#include <dlfcn.h>
#include <pthread.h>

#define LOAD_CALL(name) && (calls.name = dlsym(library, "heif_" #name))

static HeifCalls calls;
static int is_loaded;

static void load(void) {
    void *library = dlopen("libheif.so.1", RTLD_NOW | RTLD_LOCAL);
    is_loaded = library HEIF_CALLS(LOAD_CALL);
    // This loads the plugins. If one of them fails, the others may still serve.
    if (is_loaded) calls.init(NULL);
}

const HeifCalls *heif_calls(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded ? &calls : NULL;
}
