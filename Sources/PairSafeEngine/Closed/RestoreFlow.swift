import PairSafe
import PairSafeWire

/// Restoring a backup. It is proved first, so that a bad one leaves no machine half set up.
struct RestoreFlow: Sendable {
    let engine: Engine
    private var desk: FormDesk { engine.desk }

    /// Without a machine, one is unlocked or set up.
    func restore(onto unlocked: Machine?) async throws -> Machine {
        let path = try await desk.choose(.openFile, tr("Restore a Backup"))[0]
        let backup = try await checked(onOwnThread { try Backup(path: path) })
        let (person, home) = (WindowPerson(desk), Home(path: engine.settings.home))
        let machine: Machine
        if let unlocked {
            machine = unlocked
        } else {
            if let folder = try await home.setAsideIfKeyIsLost() {
                person.remark(tr("This machine’s old files now lie in %s.", folder))
            }
            let entrance = Entrance(engine: engine)
            machine =
                try await home.isSetUp()
                ? entrance.unlock(saying: "", forRestoring: true) : entrance.setUp(suggesting: backup.owner)
        }
        let report = try await desk.waiting(tr("Restoring")) { try await machine.restore(backup, person: person) }
        var lines = [trCount("%s item was restored.", "%s items were restored.", report.items)]
        if report.partners > 0 {
            lines.append(
                tr(
                    "At the next opening you compare three words. If either of you has changed machines since this backup, pair again first."
                ))
        }
        if report.removed > 0 {
            lines.append(
                trCount(
                    "%s item in it has been removed since, and stays so.",
                    "%s items in it have been removed since, and stay so.", report.removed))
        }
        try await desk.tell(tr("Restored"), (lines + person.notices).joined(separator: "\n"))
        return machine
    }

    private func checked(_ backup: Backup) async throws -> CheckedBackup {
        let form = Form(
            tr("Open the Backup"),
            backup.needsPassphrase
                ? "" : tr("Type its recovery code, or its cards one after another. Case and spaces do not matter."),
            icon: "document-revert-symbolic",
            fields: [.init(.secret, backup.needsPassphrase ? tr("The backup’s passphrase") : tr("Code or card"))],
            buttons: [.cancel, .init(.suggested, tr("Continue"))])
        var reader = RecoveryCodeReader()
        return try await desk.ask(form) { reply in
            let secret: BackupSecret
            if backup.needsPassphrase {
                secret = .passphrase(try reply.secret(0))
            } else {
                let problems = reply.values[0].typed.withBytes { reader.read($0) }.map(\.message)
                guard let code = reader.code else {
                    let missing = reader.cardsMissing.map {
                        trCount("%s more card is needed.", "%s more cards are needed.", $0)
                    }
                    throw PairSafeError.usage((problems + [missing].compactMap { $0 }).joined(separator: " "))
                }
                (secret, reader) = (.code(code), RecoveryCodeReader())
            }
            return try await desk.waiting(tr("Checking the Backup")) {
                try await backup.check(with: secret, person: WindowPerson(desk))
            }
        }
    }
}
