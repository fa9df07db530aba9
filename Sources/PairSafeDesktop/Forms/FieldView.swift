import CDesktop
import PairSafeWire

/// One thing to type or switch.
struct FieldView {
    let root: Object
    let input: Object
    private let kind: Form.Field.Kind
    private let layout: Layout = Layout(PackageResources.fields_ui)

    init(_ field: Form.Field) {
        (kind, root, input) = (field.kind, layout["\(field.kind)Field"], layout["\(field.kind)"])
        layout["\(kind)Label"].say(field.label)
        layout["\(kind)Hint"].say(field.hint)
        input.describe(field.label, field.hint)
        switch kind {
        case .toggle: input.set("active", !field.text.isEmpty)
        case .lines:
            layout["buffer"].set("text", field.text)
            Self.keepOffClipboards(input, buffer: layout["buffer"])
        case .text, .secret:
            input.set("text", field.text)
            gtk_editable_set_position(input.c(), -1)
        }
    }

    /// Copying a note would be an export that nobody has agreed to.
    private static func keepOffClipboards(_ view: Object, buffer: Object) {
        for signal in ["copy-clipboard", "cut-clipboard"] {
            view.on(signal) { g_signal_stop_emission_by_name(view.raw, signal) }
        }
        // The view joins the primary clipboard when it appears, and expects to leave it when it goes.
        view.on("realize") {
            gtk_text_buffer_remove_selection_clipboard(buffer.c(), gtk_widget_get_primary_clipboard(view.c()))
        }
        view.on("unrealize") {
            gtk_text_buffer_add_selection_clipboard(buffer.c(), gtk_widget_get_primary_clipboard(view.c()))
        }
    }

    var isTyped: Bool { kind != .toggle }
    var isOneLine: Bool { isTyped && kind != .lines }

    /// A secret goes from the entry's locked memory to a parcel, and is then wiped from both.
    func takeValue() -> Parcel {
        func parcel(_ text: UnsafePointer<CChar>) -> Parcel {
            Parcel(copying: UnsafeRawBufferPointer(start: text, count: strlen(text)))
        }
        switch kind {
        case .toggle: return parcel(input.has("active") ? "1" : "")
        case .text, .secret:
            defer { if kind == .secret { input.set("text", "") } }
            return parcel(gtk_editable_get_text(input.c()))
        case .lines:
            var (start, end) = (GtkTextIter(), GtkTextIter())
            gtk_text_buffer_get_bounds(layout["buffer"].c(), &start, &end)
            guard let text = gtk_text_iter_get_text(&start, &end) else { return parcel("") }
            defer {
                explicit_bzero(text, strlen(text))
                g_free(text)
            }
            return parcel(text)
        }
    }
}
