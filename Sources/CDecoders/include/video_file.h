// One video for the life of a process, through libmpv, which reads it by asking for its parts.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// False if the library is not installed.
bool video_file_load_library(void);

/// Returns how many bytes it has put in the buffer, or -1. Any thread may call it, but one at a time.
typedef int64_t (*VideoReader)(char *buffer, uint64_t count, int64_t offset);

/// `options` are mpv's, as names and values by turns, and end in NULL.
bool video_file_open(int64_t size, VideoReader reader, const char *const *options);

enum { VIDEO_FILE_NOTHING, VIDEO_FILE_FRAME, VIDEO_FILE_ENDED };

/// Waits for a new frame, for about this long.
int video_file_wait(double seconds);

/// The frame, as red, green and blue. It returns when that is due on the screen.
bool video_file_draw(int width, int height, size_t stride, uint8_t *pixels);

/// One of mpv's properties, or 0 if it has no such number.
double video_file_number(const char *property);
bool video_file_says(const char *property, const char *value);
void video_file_command(const char *command);
