// What Swift cannot import of Video4Linux.
#pragma once
#include <stdbool.h>

typedef struct {
    bool gives_pictures;
    /// Its parts must first be linked up by a library that knows them, as those of Intel's IPU6 must.
    bool needs_media_controller;
} CameraAbilities;

/// Returns -1 and sets errno if the descriptor is not a Video4Linux device.
int linux_camera_abilities(int descriptor, CameraAbilities *abilities);
