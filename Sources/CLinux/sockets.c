#define _GNU_SOURCE
#include "sockets.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

int linux_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_CLOEXEC); }

ssize_t linux_receive_datagram(int socket, void *buffer, size_t size, int *hop_limit) {
    _Alignas(struct cmsghdr) char control[2 * CMSG_SPACE(sizeof(int))];
    struct iovec data = {buffer, size};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    ssize_t count = recvmsg(socket, &message, 0);
    if (count < 0) return count;
    for (struct cmsghdr *note = CMSG_FIRSTHDR(&message); note; note = CMSG_NXTHDR(&message, note)) {
        if ((note->cmsg_level == IPPROTO_IP && note->cmsg_type == IP_TTL) ||
            (note->cmsg_level == IPPROTO_IPV6 && note->cmsg_type == IPV6_HOPLIMIT))
            memcpy(hop_limit, CMSG_DATA(note), sizeof *hop_limit);
    }
    return count;
}

int linux_is_ethernet_tunnel(const char *interface) {
    struct ethtool_drvinfo info = {.cmd = ETHTOOL_GDRVINFO};
    struct ifreq request = {.ifr_data = (void *)&info};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", interface);
    int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0) return -1;
    int answered = ioctl(probe, SIOCETHTOOL, &request) == 0;
    close(probe);
    return answered && (!strcmp(info.driver, "tun") || !strcmp(info.driver, "vxlan") || !strcmp(info.driver, "geneve"));
}
