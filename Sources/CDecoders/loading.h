// For a library that is loaded on first use. A file lists its calls in a macro, and reaches them through `calls`.
#pragma once

#include <dlfcn.h>

#define CALL_FIELD(name) __typeof__(name) *name;
#define FOUND_CALL(name) &&(calls.name = dlsym(library, #name))
