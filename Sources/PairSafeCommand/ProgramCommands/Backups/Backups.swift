import PairSafe
import PairSafeSystem

/// `backup` and `backup --check`.
extension Context {
    /// Nil for `-`, and for any other name of standard output: a result printed there would spoil the backup.
    var backupPath: [UInt8]? {
        let path = arguments.operands[0].bytes
        if invocation.names[0] == "-" { return nil }
        guard invocation.command == .backup, !arguments.has(.check),
            let named = try? Folder.current.status(of: path, followingLink: true), named.kind != .other,
            let output = try? File(duplicating: BorrowedStream.output.descriptor).status()
        else { return path }
        return named.isSameFile(as: output) ? nil : path
    }

    func backUp() async throws {
        try checkBackupOptions()
        if arguments.has(.check) { return try await checkBackup() }
        let machine = try await unlock(for: .backup)
        defer { machine.close() }
        let isKeysOnly = arguments.has(.keysOnly)
        let target = try await machine.backupTarget(path: backupPath, keysOnly: isKeysOnly)
        target.replacesRemovedItems = try await mayReplace(removed: target.itemsRemovedSince)
        try await settleBackupSecret(of: machine)
        let report = try await machine.backUp(to: target, person: person)

        var event = Self.event("backed-up", report)
        event.add("keys_only", isKeysOnly)
        let place = (report.otherPath ?? backupPath).map(readable) ?? "standard output"
        if report.otherPath != nil {
            frontEnd.show(
                .notice("old-backup-kept", "The earlier backup was kept. This one is \(place).", tone: .warning))
        }
        if let earlier = report.earlierPath.map(readable) {
            event.add("earlier", earlier)
            let text =
                "The earlier backup holds \(counted(target.itemsRemovedSince, "item")) removed since, and was kept as \(earlier)."
            frontEnd.show(.notice("old-backup-kept", text, tone: .warning))
        }
        let text = "Backed up \(Self.summary(of: report, isKeysOnly)) to \(place) (\(byteCount(report.bytes)))."
        frontEnd.show(Output(event, [text], tone: backupPath == nil ? .news : .result))
        frontEnd.show(
            .hint("Keep it away from this machine. \"pairsafe backup --check FILE\" proves it and its secret."))
        if report.damaged > 0 {
            throw PairSafeError(
                .damaged, "damaged",
                "The backup was made, but \(counted(report.damaged, "item")) in it will not be restored. "
                    + "Open the safe, run \"verify --repair\", and back up again.")
        }
    }

    /// Opens the backup, asks for its secret, and reads it to its end.
    func openAndCheckBackup(spoolingIn folder: [UInt8]?) async throws -> CheckedBackup {
        let path = backupPath
        if path == nil && BorrowedStream.input.isTerminal {
            throw PairSafeError.usage("\"-\" reads a backup from a pipe, but standard input is a terminal.")
        }
        let backup = try await onOwnThread { try Backup(path: path, spoolingIn: folder) }
        return try await withBackupSecret(isPassphrase: backup.needsPassphrase) {
            try await backup.check(with: $0, keysOnly: arguments.has(.keysOnly), person: person)
        }
    }

    /// Whether an earlier backup that has so many removed items may go. A script is asked nothing.
    private func mayReplace(removed: Int) async throws -> Bool {
        guard removed > 0, !arguments.has(.yes), frontEnd.isInteractive else { return arguments.has(.yes) }
        let (verb, them) = removed == 1 ? ("has", "it") : ("have", "them")
        let text =
            "\(invocation.names[0]) holds \(counted(removed, "item")) that \(verb) been removed since. Replace it, and lose \(them)?"
        let answer = await frontEnd.ask(Query(topic: "backup", text: text))
        if Task.isCancelled { throw PairSafeError.interrupted }
        return answer == .yes
    }

    private func checkBackup() async throws {
        let backup = try await openAndCheckBackup(spoolingIn: nil)
        var event = Self.event("backup", backup.contents)
        event.add("keys_only", backup.isKeysOnly)
        event.add("owner", backup.owner)
        event.add("date", Int(backup.date))
        let text =
            "The backup is whole, and the secret opens it. \(backup.owner) made it on \(localDate(backup.date)), of "
            + Self.summary(of: backup.contents, backup.isKeysOnly) + "."
        frontEnd.show(Output(event, [text]))
        frontEnd.show(
            backup.safes.map { safe in
                Output(
                    JSONEvent("safe", ["name": safe.name, "partner": safe.partner, "state": safe.state.rawValue]),
                    ["  \(safe.name), with \(safe.partner)"])
            })
        frontEnd.show(.hint("\"pairsafe list\" says whether a rekey or a move has outdated it."))
        if backup.contents.damaged > 0 {
            throw PairSafeError(
                .damaged, "damaged",
                "\(counted(backup.contents.damaged, "item")) had been damaged before the backup was made. "
                    + "A restore brings back the rest.")
        }
    }

    private func checkBackupOptions() throws {
        let pairs: [(Option, Option)] = [
            (.check, .keysOnly), (.check, .newCode), (.check, .ownPassphrase), (.newCode, .ownPassphrase),
        ]
        for (one, other) in pairs where arguments.has(one) && arguments.has(other) {
            throw PairSafeError.usage("\(one.spelling) and \(other.spelling) cannot be used together.")
        }
        guard !arguments.has(.check) else { return }
        if arguments.has(.newCode) && arguments.has(.secretFile) {
            throw PairSafeError.usage("--new-code makes the secret itself, so it takes no --secret-file.")
        }
        if arguments.has(.ownPassphrase) { try passphrases.checkSource(.secretFile) }
        if backupPath == nil && (arguments.has(.json) || BorrowedStream.output.isTerminal) {
            throw PairSafeError.usage(
                "\"-\" writes the backup to standard output, which must be a pipe or a file, and free of --json.")
        }
    }

    private static func event(_ name: String, _ report: BackupReport) -> JSONEvent {
        JSONEvent(
            name,
            [
                "safes": report.safes, "partners": report.partners, "items": report.items, "damaged": report.damaged,
                "bytes": report.bytes,
            ])
    }

    private static func summary(of report: BackupReport, _ isKeysOnly: Bool) -> String {
        let safes = counted(report.safes, "safe")
        return isKeysOnly ? "the keys of \(safes)" : "\(safes) with \(counted(report.items, "item"))"
    }
}
