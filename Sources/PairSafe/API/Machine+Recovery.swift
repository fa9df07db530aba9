extension Machine {
    /// True once backups have a recovery code or a passphrase.
    public var hasBackupSecret: Bool { core.store.state.recovery.lock != nil }

    /// The code of this machine's backups. Nil if they have none yet, or a passphrase in its place.
    public func recoveryCode() throws -> RecoveryCode? {
        try explained { try core.recoveryKey()?.code.map(RecoveryCode.init) }
    }

    /// True if this is the secret that backups have now.
    public func isBackupSecret(_ secret: BackupSecret) async throws -> Bool {
        try await run { try BackupSettings(machine: $0).isBackupSecret(secret) }
    }

    /// Sets what opens the backups that are made from now on. Show a new code before setting it.
    public func setBackupSecret(_ secret: BackupSecret) async throws {
        try await run { try BackupSettings(machine: $0).setBackupSecret(secret) }
    }

    /// True if the secret is from before a rekey, so that a stolen machine or an old copy would open the next backup.
    /// It stays true until the secret is set again, or kept on purpose.
    public func isBackupSecretOld() async throws -> Bool {
        try await run { try BackupSettings(machine: $0).isBackupSecretOld() }
    }

    /// Records that the person wants to keep such a secret.
    public func keepBackupSecret() async throws { try await run { try BackupSettings(machine: $0).keepBackupSecret() } }

    /// Opens a file or a pipe for one backup; nil is standard output. An existing file is taken only if it is a
    /// backup under the present secret and holds nothing that this machine lacks, so call this before changing
    /// the secret. Throws if the backup cannot fit there.
    public func backupTarget(path: [UInt8]?, keysOnly: Bool = false) async throws -> BackupTarget {
        try await blocking(on: core.scheduler) { [core] in
            try BackupFile.open(path, isKeysOnly: keysOnly, for: core, unless: $0)
        }
    }

    /// Writes this machine's halves, partners and, unless the target is for keys only, ciphertext.
    public func backUp(to target: BackupTarget, person: any Person) async throws -> BackupReport {
        try await run(Rendezvous(), person) { try BackingUp(machine: $0, call: $1).run(to: target) }
    }

    /// The known backups that hold a half of the safe, the newest first.
    public func backups(of safe: SafeInfo) async throws -> [BackupInfo] {
        try await run { try BackupSettings(machine: $0).backups(of: safe) }
    }

    /// Merges a backup into this machine. It deletes nothing, and revives no safe that was destroyed here. With
    /// `offeringRemoved`, its items that have since been removed wait for `OpenSafe.offerRecoveredItems`.
    public func restore(_ backup: CheckedBackup, offeringRemoved: Bool = false, person: any Person) async throws
        -> RestoreReport
    {
        try await run(Rendezvous(), person) {
            try Restoring(machine: $0, call: $1).run(backup, offeringRemoved: offeringRemoved)
        }
    }
}
