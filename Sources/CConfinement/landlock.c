#define _GNU_SOURCE
#include "confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's interface is spelled out here because the running kernel is often newer than the installed headers.
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_FOLDER = 1 << 3,
    RIGHTS_OF_VERSION_1 = (1 << 13) - 1,
    REPARENT = 1 << 13,
    TRUNCATE = 1 << 14,
    CONTROL_DEVICE = 1 << 15,
    CONNECT_TO_SOCKET = 1 << 16,
};
enum { SCOPE_ABSTRACT_SOCKETS = 1 << 0, SCOPE_SIGNALS = 1 << 1 };
enum { ASK_VERSION = 1, RULE_FOR_PATH = 1 };

long confinement_landlock_version(void) { return syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION); }

static uint64_t known_rights(long version) {
    return RIGHTS_OF_VERSION_1 | (version >= 2 ? REPARENT : 0) | (version >= 3 ? TRUNCATE : 0) |
           (version >= 5 ? CONTROL_DEVICE : 0) | (version >= 9 ? CONNECT_TO_SOCKET : 0);
}

int confinement_make_ruleset(bool allows_abstract_sockets) {
    const long known = confinement_landlock_version();
    if (known < 0) return -1;
    struct {
        uint64_t files, network, scopes;
    } handled = {.files = known_rights(known)};
    if (known >= 6) handled.scopes = SCOPE_SIGNALS | (allows_abstract_sockets ? 0 : SCOPE_ABSTRACT_SOCKETS);
    return (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
}

int confinement_allow_path(int ruleset, const char *path, int grant) {
    uint64_t rights = (grant & CONFINEMENT_READ ? EXECUTE | READ_FILE | READ_FOLDER : 0) |
                      (grant & CONFINEMENT_DEVICE ? READ_FILE | WRITE_FILE | READ_FOLDER | CONTROL_DEVICE : 0) |
                      (grant & CONFINEMENT_CONNECT ? CONNECT_TO_SOCKET : 0);
    rights &= known_rights(confinement_landlock_version());
    if (rights == 0) return 0;

    const int place = open(path, O_PATH | O_CLOEXEC);
    if (place < 0) return -1;
    struct stat status;
    if (fstat(place, &status) != 0 || !S_ISDIR(status.st_mode)) rights &= ~(uint64_t)READ_FOLDER;
    const struct __attribute__((packed)) {
        uint64_t rights;
        int32_t place;
    } rule = {rights, place};
    const int result = (int)syscall(SYS_landlock_add_rule, ruleset, RULE_FOR_PATH, &rule, 0), code = errno;
    close(place);
    errno = code;
    return result;
}

static int allow_library(struct dl_phdr_info *library, size_t size, void *ruleset) {
    (void)size;
    if (library->dlpi_name[0] == '/') confinement_allow_path(*(int *)ruleset, library->dlpi_name, CONFINEMENT_READ);
    return 0;
}

void confinement_allow_loaded_libraries(int ruleset) { dl_iterate_phdr(allow_library, &ruleset); }
