#include <libgfshare.h>

// Swift 6 does not let a C global be assigned.
static inline void gfshare_use_randomness(gfshare_rand_func_t fill) { gfshare_fill_rand = fill; }
