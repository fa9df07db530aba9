import CDesktop
import PairSafeWire

/// Any GObject, which it does not own.
struct Object: Equatable {
    let raw: UnsafeMutableRawPointer

    /// Takes any of the pointer types that GTK's functions return.
    init<Pointer>(_ pointer: Pointer?) {
        guard let pointer else { preconditionFailure("GTK gave no object") }
        raw = unsafeBitCast(pointer, to: UnsafeMutableRawPointer.self)
    }

    /// As whichever pointer type the C function wants.
    func c<Pointer>() -> Pointer { unsafeBitCast(raw, to: Pointer.self) }

    func set(_ property: String, _ value: String) { desktop_set_text(raw, property, value) }
    func set(_ property: String, _ value: Int) { desktop_set_number(raw, property, Int32(clamping: value)) }
    func set(_ property: String, _ value: Bool) { set(property, value ? 1 : 0) }
    func set(_ property: String, fraction: Double) { desktop_set_fraction(raw, property, fraction) }
    func set(_ property: String, to object: Object?) { desktop_set_object(raw, property, object?.raw) }
    func number(_ property: String) -> Int { Int(desktop_number(raw, property)) }
    func has(_ property: String) -> Bool { number(property) != 0 }

    func on(_ signal: String, _ handler: @escaping () -> Void) {
        handle(signal) { _ in
            handler()
            return false
        }
    }

    /// The handler gets the signal's arguments, and says whether it has dealt with the event.
    func handle(_ signal: String, _ handler: @escaping (UnsafePointer<GValue>) -> Bool) {
        desktop_connect(
            raw, signal, { Callback<UnsafePointer<GValue>?>.call($0, with: $1) },
            Callback<UnsafePointer<GValue>?>.retain { $0.map { handler($0 + 1) } ?? false }, { releaseCallback($0) })
    }
}

/// What widgets can do.
extension Object {
    func show(if isVisible: Bool) { set("visible", isVisible) }
    func append(_ child: Object) { gtk_box_append(c(), child.c()) }
    func focus() { gtk_widget_grab_focus(c()) }
    func describe(_ label: String, _ description: String = "") { desktop_describe(raw, label, description) }
    func style(_ name: String, if isOn: Bool = true) {
        isOn ? gtk_widget_add_css_class(c(), name) : gtk_widget_remove_css_class(c(), name)
    }
    func removeChildren() { while let child = gtk_widget_get_first_child(c()) { gtk_box_remove(c(), child) } }

    /// A label shows plain text, never markup, and takes no room without any.
    func say(_ text: String) {
        gtk_label_set_text(c(), text)
        show(if: !text.isEmpty)
    }

    /// The pixels are not copied, and are wiped when GTK lets go of them.
    func paint(_ pixels: Pixels?) {
        guard let pixels else { return set("paintable", to: nil) }
        let buffer = pixels.bytes.bytes
        let bytes = g_bytes_new_with_free_func(
            buffer.baseAddress, gsize(buffer.count), { releaseCallback($0) },
            Unmanaged.passRetained(pixels.bytes).toOpaque())
        let texture = gdk_memory_texture_new(
            Int32(pixels.width), Int32(pixels.height), GDK_MEMORY_R8G8B8, bytes, gsize(pixels.width * 3))
        set("paintable", to: Object(texture))
        g_object_unref(Object(texture).raw)
        g_bytes_unref(bytes)
    }
}
