#define _GNU_SOURCE
#include "kernel_fuse.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/vfs.h>

int fuse_receive_device(int socket) {
    char byte;
    struct iovec content = {&byte, 1};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {
        .msg_iov = &content, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) <= 0) return -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header || header->cmsg_type != SCM_RIGHTS) return -1;
    int device;
    memcpy(&device, CMSG_DATA(header), sizeof device);
    return device;
}

int fuse_is_dead(const char *path) {
    struct statfs status;
    return statfs(path, &status) != 0 && errno == ENOTCONN;
}

int fuse_hold_root(const char *path) { return open(path, O_PATH | O_CLOEXEC); }
