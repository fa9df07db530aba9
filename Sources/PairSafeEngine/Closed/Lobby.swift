import PairSafe
import PairSafeWire

/// What an unlocked machine offers while no safe is open.
struct Lobby {
    /// Returns what to say at the next asking of the passphrase, or nil to stay here.
    private typealias Step = (_ dropped: [[UInt8]]) async throws -> String?

    let engine: Engine
    let machine: Machine
    private var desk: FormDesk { engine.desk }

    func run() async throws -> String {
        while true {
            let entries = entries
            let text =
                machine.partners.isEmpty
                ? tr("Pair with the person who will share your safe.")
                : machine.safes.isEmpty ? tr("You both choose “New Safe”.") : tr("You both choose the safe to open.")
            let form = Form(
                tr("Hello, %s", escapingHiddenCharacters(machine.name)), text,
                buttons: entries.map(\.0) + [.init(.cancel, tr("Lock"))])
            let reply = try await desk.ask(form)
            do { if let news = try await entries[reply.button].1(reply.paths) { return news } } catch {
                await desk.report(error)
            }
        }
    }

    private var entries: [(Form.Button, Step)] {
        let (meeting, backups, moving) = (
            MeetingFlow(engine: engine, machine: machine), BackupFlow(engine: engine, machine: machine),
            MoveFlow(engine: engine, machine: machine)
        )
        func row(_ label: String, _ icon: String, _ step: @escaping () async throws -> Void) -> [(Form.Button, Step)] {
            [
                (
                    .init(.row, label, icon: icon),
                    { _ in
                        try await step()
                        return nil
                    }
                )
            ]
        }
        var entries = machine.safes.flatMap { safe -> [(Form.Button, Step)] in
            let (name, care) = (
                escapingHiddenCharacters(safe.name), SafeCare(engine: engine, machine: machine, safe: safe)
            )
            return [
                (
                    .init(.dropRow, name, hint: care.summary, icon: "changes-prevent-symbolic"),
                    { dropped in
                        guard !dropped.isEmpty else { return try await meeting.open(safe) }
                        try await care.drop(dropped)
                        return nil
                    }
                ),
                (
                    .init(.rowMenu, tr("More for %s", name), icon: "view-more-symbolic"),
                    { _ in
                        try await care.offer()
                        return nil
                    }
                ),
            ]
        }
        if machine.partners.contains(where: { $0.state == .paired }) {
            entries.append(
                (.init(.row, tr("New Safe"), icon: "list-add-symbolic"), { _ in try await meeting.create() }))
        }
        entries += row(tr("Pair With Someone"), "system-users-symbolic", meeting.pair)
        if !machine.safes.isEmpty {
            entries += row(tr("Back Up"), "drive-removable-media-symbolic", backups.backUp)
            if (try? machine.recoveryCode()) != nil {
                entries += row(tr("Recovery Cards"), "printer-symbolic", backups.showCards)
            }
        }
        entries += row(tr("Restore a Backup"), "document-revert-symbolic") {
            _ = try await RestoreFlow(engine: engine).restore(onto: machine)
        }
        if machine.partners.isEmpty {
            return entries + row(tr("Move From an Old Machine"), "computer-symbolic", moving.receive)
        }
        return entries + [
            (.init(.row, tr("Move to a New Machine"), icon: "computer-symbolic"), { _ in try await moving.send() })
        ]
    }
}
