#define _GNU_SOURCE
#include "camera.h"

#include <linux/videodev2.h>
#include <sys/ioctl.h>

int linux_camera_abilities(int descriptor, CameraAbilities *abilities) {
    struct v4l2_capability answer = {0};
    if (ioctl(descriptor, VIDIOC_QUERYCAP, &answer) != 0) return -1;
    const unsigned flags = answer.capabilities & V4L2_CAP_DEVICE_CAPS ? answer.device_caps : answer.capabilities;
    abilities->gives_pictures = flags & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE);
    abilities->needs_media_controller = flags & V4L2_CAP_IO_MC;
    return 0;
}
