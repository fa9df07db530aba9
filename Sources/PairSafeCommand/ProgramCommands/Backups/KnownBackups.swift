import PairSafe

/// What `list` and `destroy` say of backups. Someone who never made one sees none of it.
extension Context {
    /// The newest whole backup of a safe, and what is wrong with it.
    static func backupNews(of safe: SafeInfo, on machine: Machine) async throws -> (state: String, line: String)? {
        guard machine.hasBackupSecret, safe.state != .closed else { return nil }
        guard let backup = try await machine.backups(of: safe).first(where: { $0.state != .unfinished }) else {
            return ("none", "in no backup yet")
        }
        let kind = backup.isKeysOnly ? "keys-only backup" : "backup"
        return (backup.state.rawValue, "\(kind) of \(localDate(backup.date))" + remark(on: backup))
    }

    /// Destroying cannot reach a backup, so the person has to.
    func showKnownBackups(of safes: [SafeInfo], on machine: Machine) async throws {
        var messages: [Output] = []
        for safe in safes {
            for backup in try await machine.backups(of: safe) {
                let path = backup.path.map(readable)
                let event = JSONEvent(
                    "known-backup",
                    [
                        "safe": safe.name, "path": path ?? "-", "date": Int(backup.date),
                        "keys_only": backup.isKeysOnly, "state": backup.state.rawValue,
                    ])
                let remark = backup.state == .unfinished ? " (unfinished)" : ""
                let line = "  \(safe.name): \(path ?? "a pipe"), \(localDate(backup.date))\(remark)"
                messages.append(Output(event, [line], tone: .warning))
            }
        }
        guard !messages.isEmpty else { return }
        let warning = "These backups still hold your half, and are out of reach. Delete them and their copies yourself:"
        frontEnd.show([.notice("backups-remain", warning, tone: .warning)] + messages)
    }

    private static func remark(on backup: BackupInfo) -> String {
        switch backup.state {
        case .current, .unfinished: ""
        case .itemsChanged: " lacks the changes made since; back up again"
        case .needsReattach: " is from before one of you moved to a new machine; back up again"
        case .rekeyed: " is from before a rekey, and no longer opens this safe; back up again"
        }
    }
}
