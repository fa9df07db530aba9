import PairSafeCrypto

/// What a move carries of a machine's backups, so that their code and their list outlive it.
package struct CarriedRecovery {
    /// They share one message with the partners and tombstones.
    private static let mostBytes: Int = 512 << 10

    package let key: RecoveryKey?
    package let backups: [KnownBackup]

    /// Keeps the newest backups that fit.
    package init(key: RecoveryKey?, backups: [KnownBackup]) {
        var room = Self.mostBytes
        self.key = key
        self.backups = backups.reversed().prefix { backup in
            room -= ByteWriter.build(backup.write).count
            return room >= 0
        }.reversed()
    }

    package init(from reader: inout ByteReader, key carry: CarryKey) throws {
        key = try reader.optional { reader in
            let (lock, wrapped) = (try BackupLock(from: &reader), try reader.bytes(CarryKey.wrappedSize))
            return RecoveryKey(lock: lock, key: try carry.unwrap(wrapped, header: Label.backup.bytes))
        }
        backups = try reader.list(atMost: RecoveryState.mostBackups, KnownBackup.init(from:))
    }

    package func write(to writer: inout ByteWriter, key carry: CarryKey) {
        writer.optional(key) { writer, key in
            key.lock.write(to: &writer)
            writer.bytes(carry.wrap(key.key, header: Label.backup.bytes))
        }
        writer.list(backups) { $1.write(to: &$0) }
    }
}
