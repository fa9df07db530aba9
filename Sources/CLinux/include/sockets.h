// Socket calls that Swift's Glibc module does not import. Each returns -1 and sets errno on failure.
#pragma once

/// Accepts a connection as a blocking, close-on-exec socket.
int linux_accept(int listener);

/// 1 if the interface carries Ethernet frames through a tunnel, which its flags do not show; otherwise 0.
int linux_is_ethernet_tunnel(const char *interface);
