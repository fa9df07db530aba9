import CDesktop

/// The objects of one file in `Layouts`, which it keeps alive.
final class Layout {
    nonisolated(unsafe) private let builder: UnsafeMutableRawPointer

    init(_ xml: [UInt8]) { builder = Object(gtk_builder_new_from_string(String(decoding: xml, as: UTF8.self), -1)).raw }

    deinit { g_object_unref(builder) }

    subscript(id: String) -> Object { Object(gtk_builder_get_object(OpaquePointer(builder), id)) }

    /// An icon, a label and a smaller line below it, as the child of `parent`.
    static func fill(_ parent: Object, icon: String, label: String, hint: String) {
        let layout = Layout(PackageResources.row_ui)
        layout["icon"].set("icon-name", icon)
        layout["label"].say(label)
        layout["hint"].say(hint)
        parent.set("child", to: layout["row"])
        parent.describe(label, hint)
    }
}
