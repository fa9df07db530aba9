import PairSafeStore

/// Backups while a safe is open. `machine` comes from `Home.unlockAgain`, and the lock cancels each call.
extension OpenSafe {
    package var removalCount: Int { session.context.items.look { $0.itemRows.count(.removed) } }

    /// `removals` is what `removalCount` was before the target was opened.
    package func backUp(_ machine: Machine, to target: BackupTarget, judgedAfterRemovals removals: Int) async throws
        -> BackupReport
    {
        try await run {
            try BackingUp(machine: machine.core, call: $1, open: $0.context, removalsWhenJudged: removals).run(
                to: target)
        }
    }

    /// Reads all of a backup under the secret that the machine keeps, and closes the machine first.
    package func check(_ backup: Backup, withSecretOf machine: Machine) async throws -> CheckedBackup {
        try await run { _, call in
            guard let key = try machine.core.recoveryKey() else { throw BackupError.wrongSecret }
            machine.close()
            return try backup.source.check(under: key, call: call)
        }
    }

    /// What each of this machine's safes has beyond the backup.
    package func gaps(in backup: CheckedBackup) async throws -> [BackupGap] {
        try await run { session, _ in try BackupCoverage(backup: backup).gaps(in: session.context.store) }
    }

    /// How the newest backup stands, with neither value if there is none. Nil if all is well, or it was said this week.
    package func takeBackupReminder() async throws -> (state: BackupInfo.State?, date: Int64?)? {
        try await start { session, _ in try BackupReminding(open: session.context).takeReminder() }
    }
}
