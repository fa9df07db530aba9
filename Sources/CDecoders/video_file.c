#include "video_file.h"

#include <string.h>

#include "loading.h"

// Declared here, since libmpv's headers would bring those of all its codecs to every build. This is its client API 2.
typedef struct {
    void *cookie;
    int64_t (*read)(void *, char *, uint64_t), (*seek)(void *, int64_t), (*size)(void *);
    void (*close)(void *);
} Stream;
typedef struct {
    int type;
    const void *data;
} Parameter;
void *mpv_create(void), mpv_wakeup(void *), mpv_free(void *);
int mpv_initialize(void *), mpv_set_option_string(void *, const char *, const char *);
int mpv_stream_cb_add_ro(void *, const char *, void *, int (*)(void *, char *, Stream *));
int mpv_command_async(void *, uint64_t, const char **), mpv_command_string(void *, const char *);
int mpv_get_property(void *, const char *, int, void *);
char *mpv_get_property_string(void *, const char *);
const int *mpv_wait_event(void *, double);
int mpv_render_context_create(void **, void *, Parameter *), mpv_render_context_render(void *, Parameter *);
void mpv_render_context_set_update_callback(void *, void (*)(void *), void *);
uint64_t mpv_render_context_update(void *);
enum { API_TYPE = 1, SW_SIZE = 17, SW_FORMAT, SW_STRIDE, SW_POINTER };
enum { FORMAT_DOUBLE = 5, EVENT_END_FILE = 7, UPDATE_FRAME = 1 };

#define MPV_CALLS(CALL) \
    CALL(mpv_create) CALL(mpv_wakeup) CALL(mpv_free) CALL(mpv_initialize) CALL(mpv_set_option_string) \
    CALL(mpv_stream_cb_add_ro) CALL(mpv_command_async) CALL(mpv_command_string) CALL(mpv_get_property) \
    CALL(mpv_get_property_string) CALL(mpv_wait_event) CALL(mpv_render_context_create) \
    CALL(mpv_render_context_render) CALL(mpv_render_context_set_update_callback) CALL(mpv_render_context_update)

static struct { MPV_CALLS(CALL_FIELD) } calls;
static void *player, *renderer;
static struct {
    VideoReader reader;
    int64_t size, position;
} source;

static int64_t read_on(void *cookie, char *buffer, uint64_t count) {
    (void)cookie;
    const int64_t got = source.position < source.size ? source.reader(buffer, count, source.position) : 0;
    if (got > 0) source.position += got;
    return got;
}

static int64_t seek_to(void *cookie, int64_t offset) { return (void)cookie, source.position = offset; }
static int64_t tell_size(void *cookie) { return (void)cookie, source.size; }
static void need_nothing(void *cookie) { (void)cookie; }

static int open_stream(void *context, char *address, Stream *stream) {
    (void)context, (void)address;
    *stream = (Stream){NULL, read_on, seek_to, tell_size, need_nothing};
    return 0;
}

bool video_file_load_library(void) {
    void *library = dlopen("libmpv.so.2", RTLD_LAZY | RTLD_LOCAL);
    return library MPV_CALLS(FOUND_CALL);
}

bool video_file_open(int64_t size, VideoReader reader, const char *const *options) {
    source.reader = reader;
    source.size = size;
    if (!(player = calls.mpv_create())) return false;
    // A version that lacks an option also lacks what that would switch off.
    for (; *options; options += 2) calls.mpv_set_option_string(player, options[0], options[1]);
    if (calls.mpv_initialize(player) < 0 || calls.mpv_stream_cb_add_ro(player, "item", NULL, open_stream) < 0 ||
        calls.mpv_render_context_create(&renderer, player, (Parameter[]){{API_TYPE, "sw"}, {0, NULL}}) < 0) {
        return false;
    }
    calls.mpv_render_context_set_update_callback(renderer, calls.mpv_wakeup, player);
    return calls.mpv_command_async(player, 0, (const char *[]){"loadfile", "item://", NULL}) >= 0;
}

int video_file_wait(double seconds) {
    if (*calls.mpv_wait_event(player, seconds) == EVENT_END_FILE) return VIDEO_FILE_ENDED;
    return calls.mpv_render_context_update(renderer) & UPDATE_FRAME ? VIDEO_FILE_FRAME : VIDEO_FILE_NOTHING;
}

bool video_file_draw(int width, int height, size_t stride, uint8_t *pixels) {
    Parameter target[] = {
        {SW_SIZE, (int[]){width, height}}, {SW_FORMAT, "rgb24"}, {SW_STRIDE, &stride}, {SW_POINTER, pixels}, {0, NULL}};
    return calls.mpv_render_context_render(renderer, target) >= 0;
}

double video_file_number(const char *property) {
    double number = 0;
    return calls.mpv_get_property(player, property, FORMAT_DOUBLE, &number) < 0 ? 0 : number;
}

bool video_file_says(const char *property, const char *value) {
    char *text = calls.mpv_get_property_string(player, property);
    const bool is_same = text && strcmp(text, value) == 0;
    calls.mpv_free(text);
    return is_same;
}

void video_file_command(const char *command) { calls.mpv_command_string(player, command); }
