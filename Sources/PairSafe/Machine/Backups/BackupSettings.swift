import PairSafeCrypto
import PairSafeStore

/// What opens this machine's backups, and how those stand that it knows of.
struct BackupSettings: MachineOperation {
    let machine: MachineCore

    func setBackupSecret(_ secret: BackupSecret) throws {
        try machine.occupied {
            switch secret {
            case .code(let code):
                try store.setRecoveryKey(RecoveryKey(code: code.secret))
            case .passphrase(let passphrase):
                // Under a new salt, the same passphrase would no longer find the older backups to be ours.
                if case .passphrase(let cost, let salt) = store.state.recovery.lock {
                    return try store.setRecoveryKey(RecoveryKey(passphrase: passphrase.secret, cost: cost, salt: salt))
                }
                let salt = randomBytes(PassphraseCost.saltSize)
                try store.setRecoveryKey(
                    RecoveryKey(passphrase: passphrase.secret, cost: machine.environment.cost, salt: salt))
            }
        }
    }

    func isBackupSecret(_ secret: BackupSecret) throws -> Bool {
        guard let present = try machine.recoveryKey() else { return false }
        return try secret.key(for: present.lock)?.key.secret.equals(present.key.secret) == true
    }

    /// True from the first backup after a rekey until the person has decided. A stolen machine knows the secret.
    func isBackupSecretOld() throws -> Bool {
        let (state, reminder) = (store.state, Reminder.oldBackupSecret(in: store))
        let finished = state.recovery.backups.filter(\.isFinished)
        let isRekeyed = state.safes.contains { safe in
            guard let newest = finished.compactMap({ $0.holding(of: safe.id) }).last else {
                return !finished.isEmpty && safe.epochs.contains { $0.number > 0 }
            }
            return !newest.hasHalf(of: safe)
        }
        if isRekeyed { try machine.occupied { try reminder.set() } }
        return reminder.isSet
    }

    func keepBackupSecret() throws { try machine.occupied { try Reminder.oldBackupSecret(in: store).clear() } }

    func backups(of info: SafeInfo) throws -> [BackupInfo] { try Self.backups(of: store.state.safe(info), in: store) }

    /// `present` is the safe's set, where that is at hand.
    static func backups(of safe: KnownSafe, in store: MachineStore, present: Fingerprint? = nil) throws -> [BackupInfo]
    {
        let state = store.state
        var set = present
        return try state.recovery.backups.reversed().compactMap { backup in
            guard let holding = backup.holding(of: safe.id) else { return nil }
            func standing() throws -> BackupInfo.State {
                if !backup.isFinished { return .unfinished }
                if !holding.hasHalf(of: safe) { return .rekeyed }
                if !holding.hasLink(to: state.partner(safe.partner)) { return .needsReattach }
                if backup.isKeysOnly { return .current }
                set = try set ?? store.reopened(holding: nil).items(of: safe.id).look(\.fingerprint)
                return holding.set == set ? .current : .itemsChanged
            }
            return BackupInfo(
                date: backup.date, path: backup.path.isEmpty ? nil : backup.path, isKeysOnly: backup.isKeysOnly,
                state: try standing())
        }
    }
}
