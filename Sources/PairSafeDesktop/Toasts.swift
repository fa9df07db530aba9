import CDesktop
import PairSafeWire

/// Remarks, shown briefly inside the window. Libadwaita's own toasts cut long ones off, and keep news waiting in line.
final class Toasts {
    private static let mostInSight: Int = 3

    private let box: Object
    private var shown: [Layout] = []

    init(_ box: Object) { self.box = box }

    func show(_ remark: Remark) {
        // Only the latest change can be undone.
        if remark.offersUndo { for toast in shown where toast["undo"].has("visible") { dismiss(toast) } }
        if shown.count >= Self.mostInSight { dismiss(shown[0]) }
        let toast = Layout(PackageResources.toast_ui)
        toast["text"].say(remark.text)
        toast["undo"].show(if: remark.offersUndo)
        shown.append(toast)
        box.append(toast["toast"])
        MainLoop.after(milliseconds: 5_000 + 40 * UInt32(min(remark.text.count, 400))) { [self, weak toast] in
            toast.map(dismiss)
        }
    }

    func dismissAll() { for toast in shown { dismiss(toast) } }

    private func dismiss(_ toast: Layout) {
        gtk_box_remove(box.c(), toast["toast"].c())
        shown.removeAll { $0 === toast }
    }
}
