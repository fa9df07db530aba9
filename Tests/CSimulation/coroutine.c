#include <stdlib.h>
#include <ucontext.h>

#include "simulation.h"

enum { stack_size = 512 << 10 };

struct coroutine {
    ucontext_t own, caller;
    void (*entry)(void *);
    void *argument;
    coroutine *next_free;
    char stack[stack_size];
};

static _Thread_local coroutine *starting, *free_list;

static void start(void) { starting->entry(starting->argument); }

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
    starting = routine;
    swapcontext(&routine->caller, &routine->own);
}

void coroutine_yield(coroutine *routine) { swapcontext(&routine->own, &routine->caller); }

void coroutine_free(coroutine *routine) {
    routine->next_free = free_list;
    free_list = routine;
}
