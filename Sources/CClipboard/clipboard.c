#include "clipboard.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

#define XCB_CALLS(CALL) \
    CALL(connect) CALL(disconnect) CALL(connection_has_error) CALL(get_file_descriptor) CALL(flush) \
    CALL(get_setup) CALL(setup_roots_iterator) CALL(generate_id) CALL(create_window) CALL(destroy_window) \
    CALL(intern_atom) CALL(intern_atom_reply) CALL(change_property) CALL(send_event) CALL(poll_for_event) \
    CALL(set_selection_owner) CALL(get_selection_owner) CALL(get_selection_owner_reply)
#define XCB_FIELD(name) __typeof__(xcb_##name) *name;
#define XCB_LOAD(name) && (xcb.name = dlsym(library, "xcb_" #name))

// All but the first are what we offer.
enum { CLIPBOARD, TARGETS, PASSWORD_HINT, UTF8_STRING, PLAIN_UTF8, PLAIN, ATOM_COUNT };
static const char *const atom_names[ATOM_COUNT] = {
    "CLIPBOARD", "TARGETS", "x-kde-passwordManagerHint", "UTF8_STRING", "text/plain;charset=utf-8", "text/plain"};

struct Clipboard {
    xcb_connection_t *connection;
    xcb_window_t window;
    xcb_atom_t atoms[ATOM_COUNT];
};

static struct { XCB_CALLS(XCB_FIELD) } xcb;
static bool is_loaded;

static void load(void) {
    void *library = dlopen("libxcb.so.1", RTLD_NOW | RTLD_LOCAL);
    is_loaded = library XCB_CALLS(XCB_LOAD);
}

static bool prepare(struct Clipboard *clipboard) {
    xcb_connection_t *connection = clipboard->connection;
    if (xcb.connection_has_error(connection)) return false;
    for (int index = 0; index < ATOM_COUNT; index++) {
        const char *name = atom_names[index];
        xcb_intern_atom_reply_t *reply =
            xcb.intern_atom_reply(connection, xcb.intern_atom(connection, 0, strlen(name), name), NULL);
        if (!reply) return false;
        clipboard->atoms[index] = reply->atom;
        free(reply);
    }
    clipboard->window = xcb.generate_id(connection);
    xcb.create_window(connection, 0, clipboard->window, xcb.setup_roots_iterator(xcb.get_setup(connection)).data->root,
                      0, 0, 1, 1, 0, XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, 0, NULL);
    return true;
}

struct Clipboard *clipboard_connect(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    struct Clipboard *clipboard = is_loaded ? calloc(1, sizeof *clipboard) : NULL;
    if (!clipboard) return NULL;
    clipboard->connection = xcb.connect(NULL, NULL);
    if (prepare(clipboard)) return clipboard;
    clipboard_close(clipboard);
    return NULL;
}

static xcb_window_t owner(struct Clipboard *clipboard) {
    xcb_connection_t *connection = clipboard->connection;
    xcb_get_selection_owner_reply_t *reply =
        xcb.get_selection_owner_reply(connection, xcb.get_selection_owner(connection, clipboard->atoms[CLIPBOARD]), NULL);
    const xcb_window_t window = reply ? reply->owner : XCB_NONE;
    free(reply);
    return window;
}

bool clipboard_take(struct Clipboard *clipboard) {
    xcb.set_selection_owner(clipboard->connection, clipboard->window, clipboard->atoms[CLIPBOARD], XCB_CURRENT_TIME);
    return owner(clipboard) == clipboard->window;
}

/// Without a text, it refuses.
static void answer(struct Clipboard *clipboard, const xcb_selection_request_event_t *request, const void *text, size_t size) {
    const xcb_atom_t *atoms = clipboard->atoms, target = request->target;
    xcb_atom_t property = request->property ? request->property : target;
#define GIVE(type, bits, count, data) \
    xcb.change_property(clipboard->connection, XCB_PROP_MODE_REPLACE, request->requestor, property, type, bits, count, data)
    if (!text) property = XCB_NONE;
    else if (target == atoms[TARGETS]) GIVE(XCB_ATOM_ATOM, 32, ATOM_COUNT - TARGETS, atoms + TARGETS);
    else if (target == atoms[PASSWORD_HINT]) GIVE(target, 8, strlen("secret"), "secret");
    else if (target == atoms[UTF8_STRING] || target == atoms[PLAIN_UTF8] || target == atoms[PLAIN]) GIVE(target, 8, size, text);
    else property = XCB_NONE;

    // An event is always sent as 32 bytes.
    union { char bytes[32]; xcb_selection_notify_event_t notice; } event = {0};
    event.notice = (xcb_selection_notify_event_t){
        .response_type = XCB_SELECTION_NOTIFY, .time = request->time, .requestor = request->requestor,
        .selection = request->selection, .target = target, .property = property};
    xcb.send_event(clipboard->connection, 0, request->requestor, XCB_EVENT_MASK_NO_EVENT, event.bytes);
    xcb.flush(clipboard->connection);
}

bool clipboard_serve(struct Clipboard *clipboard, const void *text, size_t size, int milliseconds) {
    xcb_generic_event_t *event = xcb.poll_for_event(clipboard->connection);
    if (!event) {
        poll(&(struct pollfd){.fd = xcb.get_file_descriptor(clipboard->connection), .events = POLLIN}, 1, milliseconds);
        return !xcb.connection_has_error(clipboard->connection);
    }
    // The top bit only says that a client sent the event.
    int kind = event->response_type & 0x7f;
    if (kind == XCB_SELECTION_REQUEST) answer(clipboard, (xcb_selection_request_event_t *)event, text, size);
    free(event);
    return kind != XCB_SELECTION_CLEAR;
}

/// A program that has asked and gets no answer may wait for ever. After the round trip, no more can ask.
static void refuse_last_requests(struct Clipboard *clipboard) {
    xcb.destroy_window(clipboard->connection, clipboard->window);
    owner(clipboard);
    for (xcb_generic_event_t *event; (event = xcb.poll_for_event(clipboard->connection)); free(event)) {
        if ((event->response_type & 0x7f) == XCB_SELECTION_REQUEST) answer(clipboard, (void *)event, NULL, 0);
    }
    owner(clipboard);
}

void clipboard_close(struct Clipboard *clipboard) {
    if (clipboard->window) refuse_last_requests(clipboard);
    xcb.disconnect(clipboard->connection);
    free(clipboard);
}
