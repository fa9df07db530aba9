import CDesktop
import PairSafeWire

/// The forms that are open. The newest is in front, and those behind it keep what was typed.
final class FormStack {
    var onChange: () -> Void = {}
    private let stack: Object
    private let window: Object
    private var views: [FormView] = []
    private var choosers: [Int: () -> Void] = [:]

    init(_ stack: Object, over window: Object) { (self.stack, self.window) = (stack, window) }

    var isEmpty: Bool { views.isEmpty }
    var showsSecret: Bool { views.last.map { !$0.form.display.isEmpty || !$0.form.figures.isEmpty } ?? false }

    func push(_ form: Form, answer: @escaping (FormReply) -> Void) {
        guard ![.openFiles, .openFile, .openFolder, .saveFile].contains(form.style) else {
            choosers[form.id] = LocalFiles.choose(for: form, over: window) { paths in
                var reply = FormReply()
                (reply.id, reply.button, reply.paths) = (form.id, paths == nil ? 1 : 0, paths ?? [])
                answer(reply)
            }
            return
        }
        let view = FormView(form, over: window, answer: answer)
        views.append(view)
        gtk_stack_add_child(stack.c(), view.root.c())
        showNewest()
    }

    func remove(_ id: Int) {
        choosers.removeValue(forKey: id)?()
        guard let index = views.firstIndex(where: { $0.form.id == id }) else { return }
        gtk_stack_remove(stack.c(), views.remove(at: index).root.c())
        if index == views.count { showNewest() }
    }

    func removeAll() {
        for id in choosers.keys + views.map(\.form.id) { remove(id) }
        onChange()
    }

    /// The click that uncovers the window must not answer a question.
    func guardAgain() { if let view = views.last, view.form.style == .guarded { view.comeToFront() } }

    private func showNewest() {
        stack.show(if: !isEmpty)
        if let view = views.last { stack.set("visible-child", to: view.root) }
        onChange()
        views.last?.comeToFront()
    }
}
