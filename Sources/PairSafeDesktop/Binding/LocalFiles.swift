import CDesktop
import PairSafeWire

/// The ways in which a person points at files: dropping them, and the desktop's chooser.
enum LocalFiles {
    /// `take` gets nothing if any of the files has no path on this computer.
    static func acceptDrops(on widget: Object, _ take: @escaping ([[UInt8]]) -> Bool) {
        let target = Object(gtk_drop_target_new(gdk_file_list_get_type(), GDK_ACTION_COPY))
        target.handle("drop") { arguments in
            let list = g_value_get_boxed(g_value_get_boxed(arguments).assumingMemoryBound(to: GValue.self))
            guard let first = gdk_file_list_get_files(OpaquePointer(list)) else { return false }
            defer { g_slist_free(first) }
            return take(paths(of: sequence(first: first) { $0.pointee.next }.map { Object($0.pointee.data) }))
        }
        gtk_widget_add_controller(widget.c(), target.c())
    }

    /// Returns what closes the chooser. `take` gets nil if the person cancels.
    static func choose(for form: Form, over window: Object, _ take: @escaping ([[UInt8]]?) -> Void) -> () -> Void {
        let action =
            form.style == .saveFile
            ? GTK_FILE_CHOOSER_ACTION_SAVE
            : form.style == .openFolder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN
        let chooser = Object(gtk_file_chooser_native_new(form.title, window.c(), action, nil, nil))
        chooser.set("modal", true)
        chooser.set("select-multiple", form.style == .openFiles)
        if form.style == .saveFile { gtk_file_chooser_set_current_name(chooser.c(), form.display) }
        chooser.handle("response") { arguments in
            let model = Object(gtk_file_chooser_get_files(chooser.c()))
            let files = (0..<g_list_model_get_n_items(model.c())).map { Object(g_list_model_get_item(model.c(), $0)) }
            take(g_value_get_int(arguments) == GTK_RESPONSE_ACCEPT.rawValue ? paths(of: files) : nil)
            for object in files + [model] { g_object_unref(object.raw) }
            return true
        }
        gtk_native_dialog_show(chooser.c())
        return {
            gtk_native_dialog_destroy(chooser.c())
            g_object_unref(chooser.raw)
        }
    }

    private static func paths(of files: [Object]) -> [[UInt8]] {
        let paths = files.compactMap {
            g_file_peek_path($0.c()).map { Array(UnsafeRawBufferPointer(start: $0, count: strlen($0))) }
        }
        return paths.count == files.count ? paths : []
    }
}
