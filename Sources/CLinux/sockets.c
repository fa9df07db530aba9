#define _GNU_SOURCE
#include "sockets.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

int linux_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_CLOEXEC); }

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
