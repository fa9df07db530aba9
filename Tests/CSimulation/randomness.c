#include <pthread.h>
#include <sodium.h>

#include "simulation.h"

static _Thread_local uint64_t stream[randombytes_SEEDBYTES / sizeof(uint64_t)];

static void fill(void *const buffer, const size_t count) {
    if (stream[0] == 0) {
        randombytes_sysrandom_implementation.buf(buffer, count);
        return;
    }
    stream[1]++;
    randombytes_buf_deterministic(buffer, count, (const unsigned char *)stream);
}

static uint32_t number(void) {
    uint32_t value;
    fill(&value, sizeof value);
    return value;
}

static const char *name(void) { return "seeded"; }

static void install(void) {
    static randombytes_implementation seeded = {.implementation_name = name, .random = number, .buf = fill};
    if (sodium_init() < 0) abort();
    randombytes_set_implementation(&seeded);
}

void seed_randomness(uint64_t seed) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    stream[0] = seed;
    stream[1] = 0;
}
