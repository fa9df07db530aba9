// What Swift cannot do with GTK: call functions with variable arguments, and expand macros.
#pragma once
#include "../../CAdwaita/shim.h"

// For booleans and enumerations too.
static inline void desktop_set_number(gpointer object, const char *name, int value) { g_object_set(object, name, value, NULL); }
static inline void desktop_set_fraction(gpointer object, const char *name, double value) { g_object_set(object, name, value, NULL); }
static inline void desktop_set_text(gpointer object, const char *name, const char *value) { g_object_set(object, name, value, NULL); }
static inline void desktop_set_object(gpointer object, const char *name, gpointer value) { g_object_set(object, name, value, NULL); }

static inline int desktop_number(gpointer object, const char *name) {
    int value = 0;
    g_object_get(object, name, &value, NULL);
    return value;
}

static inline void desktop_describe(gpointer widget, const char *label, const char *description) {
    gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
}

// `values` starts with the object that emits. The result counts only where the signal wants a boolean.
typedef gboolean (*DesktopHandler)(gpointer data, const GValue *values);
void desktop_connect(gpointer object, const char *signal, DesktopHandler handler, gpointer data, GDestroyNotify release);

// A list that knows only its length, and so costs nothing for each item.
GListModel *desktop_count_new(void);
void desktop_count_splice(GListModel *model, guint position, guint removed, guint added);

// Has logind wait for us before the machine sleeps, until the descriptor is closed. Negative if it will not.
int desktop_delay_sleep(GDBusConnection *system, const char *reason);
