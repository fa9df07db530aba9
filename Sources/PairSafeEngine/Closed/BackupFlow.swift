import PairSafe
import PairSafeWire

/// Backups, their recovery code and its cards.
struct BackupFlow: Sendable {
    let engine: Engine
    let machine: Machine
    private var desk: FormDesk { engine.desk }

    func backUp() async throws {
        let path = try await desk.choose(.saveFile, tr("Back Up"), suggesting: "pairsafe.backup")[0]
        let target = try await machine.backupTarget(path: path)
        try await settleSecret()
        let person = WindowPerson(desk)
        let report = try await desk.waiting(tr("Backing Up")) {
            try await machine.backUp(to: target, person: person)
        }
        var lines = [
            trCount(
                "%s item is in %s. Keep that away from this machine.",
                "%s items are in %s. Keep that away from this machine.", report.items, shown(report.otherPath ?? path))
        ]
        if let earlier = report.earlierPath {
            lines.append(
                tr("The earlier backup holds items that have been removed since, and was kept as %s.", shown(earlier)))
        }
        if report.damaged > 0 {
            lines.append(
                trCount(
                    "%s item was damaged, and will not be restored.",
                    "%s items were damaged, and will not be restored.", report.damaged))
        }
        try await desk.tell(tr("Backed Up"), (lines + person.notices).joined(separator: "\n"))
    }

    func showCards() async throws {
        guard let code = try machine.recoveryCode() else { return }
        let form = Form(
            tr("Recovery Cards"),
            tr("Cards split your recovery code among people you trust. Fewer than are needed say nothing about it."),
            icon: "printer-symbolic",
            fields: [.init(.text, tr("Cards to make"), text: "3"), .init(.text, tr("Cards needed"), text: "2")],
            buttons: [.cancel, .init(.suggested, tr("Make Cards"))])
        let cards = try await desk.ask(form) {
            try code.cards(needed: Int($0.name(1)) ?? 0, of: Int($0.name(0)) ?? 0)
        }
        let figures = cards.map { card in
            let lines = [
                tr("pairsafe recovery card %s of %s, set %s", "\(card.number)", "\(card.total)", card.set),
                tr(
                    "Any %s cards of this set open the backups of %s.", "\(card.needed)",
                    escapingHiddenCharacters(machine.name)), card.text,
            ]
            return Form.Figure(.qrCode(of: card.text), caption: lines.joined(separator: "\n"))
        }
        var shown = Form(
            tr("Your Cards"),
            tr(
                "Give each to another person, and tell them where the backup is. They do not mix with cards made at another time."
            ),
            figures: figures, buttons: [.init(.print, tr("Print…")), .init(.suggested, tr("Done"))])
        shown.warning = tr(
            "Printing leaves a copy on this computer’s disk, and perhaps in the printer. Copying them by hand does not."
        )
        try await desk.ask(shown)
    }

    /// A new code is shown before it is set, so none is ever used unseen.
    private func settleSecret() async throws {
        if machine.hasBackupSecret {
            guard try await machine.isBackupSecretOld() else { return }
            let form = Form(
                tr("Use a New Recovery Code?"),
                tr(
                    "The secret of your backups is from before a rekey. A stolen machine, or an old copy of one, could open this backup with it."
                ),
                icon: "dialog-warning-symbolic",
                buttons: [.cancel, .init(.plain, tr("Keep the Old")), .init(.suggested, tr("New Code"))])
            if try await desk.ask(form).button == 1 { return try await machine.keepBackupSecret() }
        }
        let code = RecoveryCode.generate()
        try await desk.ask(
            Form(
                tr("Your Recovery Code"),
                tr("Write it down: it is not shown again. It opens this backup and later ones."), style: .guarded,
                display: code.text, buttons: [.cancel, .init(.suggested, tr("I Have Written It Down"))]))
        try await machine.setBackupSecret(.code(code))
    }
}
