#include "desktop.h"

typedef struct {
    GClosure closure;
    DesktopHandler handler;
    GDestroyNotify release;
} Connection;

static void marshal(GClosure *closure, GValue *result, guint count, const GValue *values, gpointer hint, gpointer data) {
    gboolean is_handled = ((Connection *)closure)->handler(closure->data, values);
    if (result && G_VALUE_HOLDS_BOOLEAN(result)) g_value_set_boolean(result, is_handled);
}

static void finalize(gpointer data, GClosure *closure) { ((Connection *)closure)->release(data); }

void desktop_connect(gpointer object, const char *signal, DesktopHandler handler, gpointer data, GDestroyNotify release) {
    Connection *connection = (Connection *)g_closure_new_simple(sizeof(Connection), data);
    connection->handler = handler;
    connection->release = release;
    g_closure_set_marshal(&connection->closure, marshal);
    g_closure_add_finalize_notifier(&connection->closure, data, finalize);
    g_signal_connect_closure(object, signal, &connection->closure, FALSE);
}

int desktop_delay_sleep(GDBusConnection *system, const char *reason) {
    g_autoptr(GUnixFDList) descriptors = NULL;
    g_autoptr(GVariant) reply = g_dbus_connection_call_with_unix_fd_list_sync(
        system, "org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager", "Inhibit",
        g_variant_new("(ssss)", "sleep", "pairsafe", reason, "delay"), G_VARIANT_TYPE("(h)"), G_DBUS_CALL_FLAGS_NO_AUTO_START, 500,
        NULL, &descriptors, NULL, NULL);
    return reply && descriptors ? g_unix_fd_list_get(descriptors, 0, NULL) : -1;
}
