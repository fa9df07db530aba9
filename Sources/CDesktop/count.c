#include "desktop.h"

typedef struct {
    GObject parent;
    guint count;
} DesktopCount;
typedef GObjectClass DesktopCountClass;

static GType item_type(GListModel *model) { return G_TYPE_OBJECT; }
static guint item_count(GListModel *model) { return ((DesktopCount *)model)->count; }
static gpointer item(GListModel *model, guint position) { return position < item_count(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL; }

static void implement_list(GListModelInterface *interface) {
    interface->get_item_type = item_type;
    interface->get_n_items = item_count;
    interface->get_item = item;
}

G_DEFINE_TYPE_WITH_CODE(DesktopCount, desktop_count, G_TYPE_OBJECT, G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, implement_list))
static void desktop_count_class_init(DesktopCountClass *class) {}
static void desktop_count_init(DesktopCount *self) {}

GListModel *desktop_count_new(void) { return g_object_new(desktop_count_get_type(), NULL); }

void desktop_count_splice(GListModel *model, guint position, guint removed, guint added) {
    ((DesktopCount *)model)->count += added - removed;
    if (removed || added) g_list_model_items_changed(model, position, removed, added);
}
