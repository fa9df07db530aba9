import PairSafeCrypto

/// A backup that this machine wrote or restored.
package struct KnownBackup: Equatable, Sendable {
    /// One safe as it was then, which is enough to tell later what has changed.
    package struct Holding: Equatable, Sendable {
        fileprivate static let linkMarkSize: Int = 8

        package let safe: SafeID
        fileprivate let epochs: [EpochTag]
        fileprivate let link: [UInt8]
        package fileprivate(set) var set: Fingerprint = Fingerprint()

        package func hasHalf(of safe: KnownSafe) -> Bool { safe.epochs.contains { epochs.contains($0.tag) } }
        package func hasLink(to partner: KnownPartner?) -> Bool { link == Self.mark(of: partner) }

        fileprivate static func mark(of partner: KnownPartner?) -> [UInt8] {
            partner?.links.first?.tag(for: InstanceName(high: 0, low: 0)) ?? [UInt8](repeating: 0, count: linkMarkSize)
        }
    }

    package let date: Int64
    /// Empty for a pipe.
    package var path: [UInt8]
    package let isKeysOnly: Bool
    package private(set) var isFinished: Bool = false
    private var holdings: [Holding]

    package init(of manifest: BackupManifest, at path: [UInt8]) {
        date = manifest.date
        self.path = Array(path.prefix(Limits.pathBytes))
        isKeysOnly = manifest.isKeysOnly
        holdings = manifest.safes.map(\.record).map { safe in
            Holding(safe: safe.id, epochs: safe.epochs.map(\.tag), link: Holding.mark(of: manifest.partner(of: safe)))
        }
    }

    package mutating func finish(sets: [SafeID: Fingerprint]) {
        isFinished = true
        for index in holdings.indices { holdings[index].set = sets[holdings[index].safe] ?? Fingerprint() }
    }

    package func holding(of safe: SafeID) -> Holding? { holdings.first { $0.safe == safe } }

    init(from reader: inout ByteReader) throws {
        (date, path) = (try reader.integer(), try reader.field(atMost: Limits.pathBytes))
        (isKeysOnly, isFinished) = (try reader.flag(), try reader.flag())
        holdings = try reader.list(atMost: Limits.safes) { reader in
            Holding(
                safe: try reader.identifier(),
                epochs: try reader.list(atMost: Limits.epochsPerSafe) { try $0.identifier() },
                link: try reader.bytes(Holding.linkMarkSize), set: try Fingerprint(from: &reader))
        }
    }

    func write(to writer: inout ByteWriter) {
        writer.integer(date)
        writer.field(path)
        writer.flag(isKeysOnly)
        writer.flag(isFinished)
        writer.list(holdings) { writer, holding in
            writer.identifier(holding.safe)
            writer.list(holding.epochs) { $0.identifier($1) }
            writer.bytes(holding.link)
            holding.set.write(to: &writer)
        }
    }
}

/// What a machine knows of its own backups, and of its partners'.
package struct RecoveryState: Sendable {
    static let mostBackups: Int = 32

    /// Sealed as a half is, since with a backup it gives the halves.
    var sealedKey: (lock: BackupLock, box: [UInt8])?
    /// The oldest first.
    package private(set) var backups: [KnownBackup] = []
    package var backedUpByPartner: Set<SafeID> = []

    package var lock: BackupLock? { sealedKey?.lock }

    /// A finished backup has replaced whatever was at its path. An unfinished one has replaced nothing.
    package mutating func note(_ backup: KnownBackup) {
        backups.removeAll { $0.path == backup.path && (backup.isFinished || !$0.isFinished) }
        backups = (backups + [backup]).suffix(Self.mostBackups)
    }

    /// Replaces the note that a backup was begun at `begun`, which is not always where it ended up.
    package mutating func note(_ backup: KnownBackup, begunAt begun: [UInt8]) {
        backups.removeAll { $0.path == begun && !$0.isFinished }
        note(backup)
    }

    /// A finished backup has been given another name.
    package mutating func follow(from path: [UInt8], to newPath: [UInt8]) {
        for index in backups.indices where backups[index].path == path && backups[index].isFinished {
            backups[index].path = Array(newPath.prefix(Limits.pathBytes))
        }
    }

    /// For a backup that another machine wrote. What we know of its path is the better knowledge.
    package mutating func adopt(_ backup: KnownBackup) {
        guard !backups.contains(where: { $0.path == backup.path && $0.date >= backup.date }) else { return }
        note(backup)
        backups.sort { $0.date < $1.date }
    }

    package func isBackedUp(_ safe: KnownSafe) -> Bool {
        backups.contains { $0.holding(of: safe.id)?.hasHalf(of: safe) == true }
    }

}

extension RecoveryState {
    init(from reader: inout ByteReader) throws {
        sealedKey = try reader.optional { reader in
            (try BackupLock(from: &reader), try reader.bytes(Key<RecoveryKey>.size + AgreementKey.boxOverhead))
        }
        backups = try reader.list(atMost: Self.mostBackups, KnownBackup.init(from:))
        backedUpByPartner = Set(try reader.list(atMost: Limits.safes) { try $0.identifier() })
    }

    func write(to writer: inout ByteWriter, safes: [KnownSafe]) {
        writer.optional(sealedKey) { writer, key in
            key.lock.write(to: &writer)
            writer.bytes(key.box)
        }
        writer.list(backups) { $1.write(to: &$0) }
        writer.list(safes.map(\.id).filter(backedUpByPartner.contains)) { $0.identifier($1) }
    }
}

extension MachineStore {
    package func recoveryKey(shareKey: AgreementKey) throws -> RecoveryKey? {
        try state.recovery.sealedKey.map { RecoveryKey(lock: $0.lock, key: Key(try shareKey.unbox($0.box))) }
    }

    package func setRecoveryKey(_ key: RecoveryKey) throws {
        let box = try sharePublicKey.box(key.key.secret)
        try update { $0.recovery.sealedKey = (key.lock, box) }
        try Reminder.oldBackupSecret(in: self).clear()
    }

    /// Takes in what a move or a restore brought. A machine that has a recovery key keeps its own.
    package func adopt(_ key: RecoveryKey?, backups: [KnownBackup]) throws {
        if let key, state.recovery.lock == nil { try setRecoveryKey(key) }
        if !backups.isEmpty { try update { state in for backup in backups { state.recovery.adopt(backup) } } }
    }
}
