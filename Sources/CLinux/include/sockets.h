// Socket calls that Swift's Glibc module does not import. Each returns -1 and sets errno on failure.
#pragma once

#include <sys/types.h>

/// Accepts a connection as a blocking, close-on-exec socket.
int linux_accept(int listener);

/// Like recv. Sets `hop_limit` if the socket reports one.
ssize_t linux_receive_datagram(int socket, void *buffer, size_t size, int *hop_limit);

/// 1 if the interface carries Ethernet frames through a tunnel, which its flags do not show; otherwise 0.
int linux_is_ethernet_tunnel(const char *interface);
