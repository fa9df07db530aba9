// The oldest GTK that the window runs on, so that what later ones deprecate draws no warning.
#define GDK_VERSION_MIN_REQUIRED GDK_VERSION_4_8
#include <adwaita.h>
#include <gio/gunixfdlist.h>
#include <glib-unix.h>
