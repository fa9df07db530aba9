import PairSafe
import PairSafeWire

/// What one person can do with a safe that stays closed.
struct SafeCare: Sendable {
    let engine: Engine
    let machine: Machine
    let safe: SafeInfo
    private var desk: FormDesk { engine.desk }
    private var name: String { escapingHiddenCharacters(safe.name) }
    private var partner: String { escapingHiddenCharacters(safe.partner) }

    var summary: String {
        switch safe.state {
        case .ready: safe.options.isStrict ? tr("With %s, strict", partner) : tr("With %s", partner)
        case .pending: tr("Not finished: you both choose “New Safe” again")
        case .arriving: tr("Not finished: move or restore again")
        case .moving: tr("Being moved to a new machine")
        case .closed: tr("%s has destroyed the other half", partner)
        }
    }

    func offer() async throws {
        let form = Form(
            name, summary, icon: "changes-prevent-symbolic",
            buttons: [
                .init(
                    .dropRow, tr("Drop Files In"), hint: tr("Nobody can read them until you both accept them"),
                    icon: "document-save-symbolic"),
                .init(.row, tr("Rename"), hint: tr("On this machine"), icon: "document-edit-symbolic"),
                .init(.row, tr("Destroy"), icon: "user-trash-symbolic"), .init(.cancel, tr("Back")),
            ])
        let reply = try await desk.ask(form)
        switch reply.button {
        case 0: try await drop(reply.paths.isEmpty ? desk.choose(.openFiles, tr("Drop Files In")) : reply.paths)
        case 1:
            let form = Form(
                tr("Rename"), fields: [.init(.text, tr("Name"), text: safe.name)],
                buttons: [.cancel, .init(.suggested, tr("Rename"))])
            try await desk.ask(form) { try await machine.rename(safe, to: $0.name(0)) }
        default: try await destroy()
        }
    }

    func drop(_ paths: [[UInt8]]) async throws {
        let person = WindowPerson(desk)
        let report = try await desk.waiting(tr("Sealing")) {
            try await machine.drop(paths, into: safe, person: person)
        }
        let text = tr("Nobody can read a drop until you and %s accept it at an opening.", partner)
        try await desk.tell(
            trCount("Dropped %s File", "Dropped %s Files", report.added),
            ([text] + person.notices).joined(separator: "\n"))
    }

    private func destroy() async throws {
        var form = Form(
            tr("Destroy %s?", name),
            tr("This destroys your half. Neither you nor %s can ever open the safe again.", partner),
            icon: "dialog-warning-symbolic",
            buttons: [
                .cancel,
                .init(.held, tr("Hold to Destroy"), hint: tr("Hold the button, or the space bar, for two seconds")),
            ])
        if case let backups = try await machine.backups(of: safe), !backups.isEmpty {
            let places = backups.map { ($0.path.map(shown) ?? tr("a pipe")) + ", " + spelled($0.date) }
            form.warning = ([tr("These backups still hold your half. Delete them and their copies yourself:")] + places)
                .joined(separator: "\n")
        }
        try await desk.ask(form)
        try await machine.destroy(safe)
        desk.link.send(Remark(tr("Your half of %s is destroyed.", name)))
    }
}
