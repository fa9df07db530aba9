// The kernel's FUSE messages, and the calls around mounting that Swift's Glibc module does not import.
#pragma once

#include <linux/fuse.h>

/// Takes the descriptor that fusermount3 has already sent over `socket`, or returns -1. It closes on exec.
int fuse_receive_device(int socket);

/// True if `path` is a FUSE mount whose server has died. Blocks while a living server does not answer.
int fuse_is_dead(const char *path);

/// A descriptor that keeps a mount within reach, got without a request to its server.
int fuse_hold_root(const char *path);
