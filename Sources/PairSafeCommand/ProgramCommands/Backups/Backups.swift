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
        let dialogue = BackupDialogue(frontEnd: frontEnd, options: arguments, path: backupPath)
        let target = try await dialogue.target(on: machine)
        try await settleBackupSecret(of: machine) {
            try await show($0, isReplacement: machine.hasBackupSecret, isOutputTaken: backupPath == nil)
        }
        try dialogue.tell(of: await machine.backUp(to: target, person: person), madeAt: target)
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

    private func checkBackup() async throws {
        let backup = try await openAndCheckBackup(spoolingIn: nil)
        var gaps: [BackupGap] = []
        do {
            if let home = try? homePath() { gaps = try await backup.gaps(inHomeAt: home) }
        } catch {
            let text = "It could not be compared with this machine's safes. " + PairSafeError.describing(error).message
            frontEnd.show(.notice("not-compared", text, tone: .warning))
        }
        frontEnd.show(BackupDialogue.description(of: backup, gaps: gaps, openedBy: "the secret"))
        frontEnd.show(
            CoverageReport(backup: backup, gaps: gaps).messages(atPrompt: false, isCut: frontEnd.isInteractive))
        frontEnd.show(.hint("\"pairsafe list\" says whether a rekey or a move has outdated it."))
        try BackupDialogue.requireUndamaged(backup)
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
}
