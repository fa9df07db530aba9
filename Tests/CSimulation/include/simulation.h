// Coroutines and seeded randomness, so that whole machines take turns on one thread and a seed replays.
#pragma once
#include <stdint.h>

typedef struct coroutine coroutine;

/// `entry` runs at the first resume. When it returns, so does that resume.
coroutine *coroutine_make(void (*entry)(void *), void *argument);
void coroutine_resume(coroutine *routine);
void coroutine_yield(coroutine *routine);
void coroutine_free(coroutine *routine);
/// Freed ones are kept for this thread to use again, until this is called.
void coroutine_release_spares(void);

/// Makes libsodium's randomness on this thread a function of `seed`. Zero restores the system's.
void seed_randomness(uint64_t seed);
