import CDesktop
import PairSafeWire

/// One form on the screen.
final class FormView {
    /// A question that came unasked cannot be answered for this long.
    private static let guardMilliseconds: UInt32 = 1_000

    let form: Form
    private let layout: Layout = Layout(PackageResources.form_ui)
    private let window: Object
    private let answer: (FormReply) -> Void
    private let fields: [FieldView]
    private var firstChoice: Object?
    private var buttons: [Object] = []
    private var isAnswerable: Bool = true
    private var timesShown: Int = 0
    var root: Object { layout["form"] }

    init(_ form: Form, over window: Object, answer: @escaping (FormReply) -> Void) {
        (self.form, self.window, self.answer, fields) = (form, window, answer, form.fields.map(FieldView.init))
        for (id, text) in ["title": form.title, "body": form.body, "display": form.display, "warning": form.warning] {
            layout[id].say(text)
        }
        layout["card"].describe(
            form.title, [form.body, form.display, form.warning].filter { !$0.isEmpty }.joined(separator: "\n"))
        layout["display"].style("long", if: form.display.split(separator: "\n").contains { $0.count > 16 })
        layout["icon"].set("icon-name", form.icon)
        layout["icon"].show(if: !form.icon.isEmpty && form.figures.isEmpty)
        layout["spinner"].show(if: form.style == .waiting)
        addFigures()
        addFields()
        addButtons()
        for id in ["figures", "rows", "fields", "buttons"] {
            layout[id].show(if: gtk_widget_get_first_child(layout[id].c()) != nil)
        }
        layout["keys"].handle("key-pressed") { [weak self] in
            g_value_get_uint($0) == GDK_KEY_Escape && self?.press(first: .cancel) == true
        }
    }

    func comeToFront() {
        guard form.style == .guarded else { return (fields.first?.input ?? firstChoice ?? layout["card"]).focus() }
        // No button has the focus, so neither Enter nor the space bar answers.
        layout["card"].focus()
        setAnswerable(false)
        timesShown += 1
        MainLoop.after(milliseconds: Self.guardMilliseconds) { [weak self, timesShown] in
            if self?.timesShown == timesShown { self?.setAnswerable(true) }
        }
    }

    /// Button by button, since a screen reader is not told what one inherits.
    private func setAnswerable(_ isOn: Bool) {
        isAnswerable = isOn
        for button in buttons { button.set("sensitive", isOn) }
    }

    private func addFigures() {
        let box = layout["figures"]
        for figure in form.figures {
            let parts = Layout(PackageResources.figure_ui)
            parts["picture"].paint(figure.pixels)
            parts["picture"].describe(figure.caption)
            parts["caption"].say(figure.caption)
            gtk_flow_box_append(box.c(), parts["figure"].c())
        }
        box.set("max-children-per-line", max(1, min(form.figures.count, 3)))
        if form.figures.count > 1 {
            for name in ["maximum-size", "tightening-threshold"] { layout["clamp"].set(name, 760) }
        }
        guard form.style == .choosingFigure, let first = gtk_flow_box_get_child_at_index(box.c(), 0) else {
            return box.set("can-focus", false)
        }
        gtk_flow_box_set_selection_mode(box.c(), GTK_SELECTION_BROWSE)
        gtk_flow_box_select_child(box.c(), first)
        firstChoice = Object(first)
    }

    private func addFields() {
        for (index, field) in fields.enumerated() {
            layout["fields"].append(field.root)
            guard field.isOneLine else { continue }
            field.input.on("activate") { [weak self] in
                guard let self else { return }
                if let next = fields[(index + 1)...].first(where: \.isTyped) {
                    next.input.focus()
                } else {
                    press(first: .suggested)
                }
            }
        }
    }

    private func addButtons() {
        var line: Object?
        for (index, model) in form.buttons.enumerated() {
            let button = Object(gtk_button_new())
            buttons.append(button)
            if model.role == .held {
                HeldButton.watch(button, showing: layout["holding"]) { [weak self] in self?.press(index) }
                button.set("tooltip-text", model.hint)
            } else {
                button.on("clicked") { [weak self] in self?.press(index) }
            }
            switch model.role {
            case .row, .dropRow:
                Layout.fill(button, icon: model.icon, label: model.label, hint: model.hint)
                button.set("hexpand", true)
                line = Object(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0))
                line.map(layout["rows"].append)
                if model.role == .dropRow {
                    LocalFiles.acceptDrops(on: button) { [weak self] in
                        !$0.isEmpty && self?.press(index, dropping: $0) == true
                    }
                }
            case .rowMenu:
                button.set("icon-name", model.icon)
                button.describe(model.label)
            case .plain, .destructive, .suggested, .cancel, .held, .print:
                button.set("label", model.label)
                Object(gtk_button_get_child(button.c())).set("wrap", true)
                button.describe(model.label, model.hint)
                button.style("suggested-action", if: model.role == .suggested)
                button.style("destructive-action", if: [.destructive, .held].contains(model.role))
                layout["buttons"].append(button)
                if model.role == .suggested { firstChoice = firstChoice ?? button }
                continue
            }
            button.style("flat")
            line?.append(button)
            firstChoice = firstChoice ?? button
        }
    }

    @discardableResult
    private func press(first role: Form.Button.Role) -> Bool {
        form.buttons.firstIndex { $0.role == role }.map { press($0) } ?? false
    }

    @discardableResult
    private func press(_ index: Int, dropping paths: [[UInt8]] = []) -> Bool {
        guard isAnswerable else { return false }
        guard form.buttons[index].role != .print else {
            CardPrinter.print(form.figures, over: window)
            return true
        }
        var reply = FormReply()
        (reply.id, reply.button, reply.paths, reply.values) = (
            form.id, index, paths, fields.map { .init($0.takeValue()) }
        )
        reply.figure =
            form.figures.indices.first {
                gtk_flow_box_child_is_selected(gtk_flow_box_get_child_at_index(layout["figures"].c(), Int32($0))) != 0
            } ?? 0
        setAnswerable(false)
        layout["card"].focus()
        for field in fields { field.input.set("sensitive", false) }
        timesShown += 1
        answer(reply)
        return true
    }
}
