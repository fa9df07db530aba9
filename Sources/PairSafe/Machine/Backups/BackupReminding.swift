import PairSafeStore

/// Decides whether an opening reminds of a missing or stale backup.
struct BackupReminding {
    let open: SessionContext

    /// A reminder that is returned counts as given.
    func takeReminder() throws -> (state: BackupInfo.State?, date: Int64?)? {
        // This is the record from before the opening. Whoever creates a safe has just been warned.
        guard open.safe.openings > 0, open.safe.standing != .pending, let safe = open.store.state.safe(open.safe.id)
        else { return nil }
        let newest = try BackupSettings.backups(of: safe, in: open.store, present: open.items.look(\.fingerprint))
            .first { $0.state != .unfinished }
        guard newest?.state != .current, WeeklyReminder(in: open.store).takeTurn(on: open.scheduler.date) else {
            return nil
        }
        return (newest?.state, newest?.date)
    }
}
