#include <xxhash.h>

// Where the library offers it, this picks the processor's widest vectors. The results are the same.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

static inline void checksum_update(XXH3_state_t *state, const void *bytes, size_t count) {
    XXH3_128bits_update(state, bytes, count);
}

// The state keeps up to 256 bytes of input, which may be plaintext, and neither resetting nor freeing it clears them.
// Its size is the library's own affair, so they are pushed out with zeros.
static inline void checksum_wipe(XXH3_state_t *state) {
    static const unsigned char zeros[256];
    XXH3_128bits_reset(state);
    XXH3_128bits_update(state, zeros, sizeof zeros);
}
