#include "avahi.h"

#include <dlfcn.h>

#define LOAD_CALL(name) && (calls->name = dlsym(library, "avahi_" #name))

int load_client_calls(ClientCalls *calls) {
    void *library = dlopen("libavahi-client.so.3", RTLD_NOW | RTLD_LOCAL);
    return library CLIENT_CALLS(LOAD_CALL);
}

int load_core_calls(CoreCalls *calls) {
    void *library = dlopen("libavahi-core.so.7", RTLD_NOW | RTLD_LOCAL);
    return library CORE_CALLS(LOAD_CALL);
}
