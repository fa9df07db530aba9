#include <stdlib.h>
#include <ucontext.h>

#include "simulation.h"

// AddressSanitizer must be told of every change of stack. Weak, so they are null in any other build.
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **saved, const void *bottom, size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **bottom, size_t *size);

enum { stack_size = 512 << 10 };

struct coroutine {
    ucontext_t own, caller;
    const void *caller_stack;
    size_t caller_stack_size;
    void (*entry)(void *);
    void *argument;
    coroutine *next_free;
    char stack[stack_size];
};

static _Thread_local coroutine *starting, *free_list;

/// `saved` is null when the stack that we leave is never returned to.
static void depart(void **saved, const void *bottom, size_t size) {
    if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(saved, bottom, size);
}

static void arrive(void *saved, const void **former_bottom, size_t *former_size) {
    if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(saved, former_bottom, former_size);
}

static void start(void) {
    coroutine *routine = starting;
    arrive(NULL, &routine->caller_stack, &routine->caller_stack_size);
    routine->entry(routine->argument);
    depart(NULL, routine->caller_stack, routine->caller_stack_size);
}

coroutine *coroutine_make(void (*entry)(void *), void *argument) {
    coroutine *routine = free_list ? free_list : malloc(sizeof *routine);
    if (!routine) abort();
    if (free_list) free_list = routine->next_free;
    routine->entry = entry;
    routine->argument = argument;
    getcontext(&routine->own);
    routine->own.uc_stack = (stack_t){.ss_sp = routine->stack, .ss_size = stack_size};
    routine->own.uc_link = &routine->caller;
    makecontext(&routine->own, start, 0);
    return routine;
}

void coroutine_resume(coroutine *routine) {
    void *saved = NULL;
    starting = routine;
    depart(&saved, routine->stack, stack_size);
    swapcontext(&routine->caller, &routine->own);
    arrive(saved, NULL, NULL);
}

void coroutine_yield(coroutine *routine) {
    void *saved = NULL;
    depart(&saved, routine->caller_stack, routine->caller_stack_size);
    swapcontext(&routine->own, &routine->caller);
    arrive(saved, &routine->caller_stack, &routine->caller_stack_size);
}

void coroutine_free(coroutine *routine) {
    routine->next_free = free_list;
    free_list = routine;
}

void coroutine_release_spares(void) {
    while (free_list) {
        coroutine *routine = free_list;
        free_list = routine->next_free;
        free(routine);
    }
}
