import PairSafeCrypto

/// Why a backup cannot be read.
package enum BackupError: Error, Equatable {
    case notBackup
    case newerVersion
    case wrongSecret
    /// Everything before this offset in the file is whole.
    case damaged(from: Int)
}

/// The unsealed start of a backup.
package struct BackupHeader: Sendable {
    static let saltSize: Int = 32
    private static let passphraseLockExtra: Int = 8 + PassphraseCost.saltSize

    package let lock: BackupLock
    let version: UInt16
    /// The bytes before the check, which every key depends on.
    private let start: [UInt8]
    private let check: [UInt8]

    init(for key: RecoveryKey, version: UInt16 = 1, salt: [UInt8] = randomBytes(saltSize)) {
        lock = key.lock
        self.version = version
        start = StoredFile.backup.prefix(version: version) + ByteWriter.build(key.lock.write) + salt
        check = BackupKeys(key, header: start).check
    }

    /// Reads the header and nothing beyond it, so that a pipe can be read on from there.
    package init(reading input: BackupInput) throws {
        func read(_ count: Int, at offset: Int) throws -> [UInt8] {
            var bytes = [UInt8](repeating: 0, count: count)
            let filled = try bytes.withUnsafeMutableBytes { try input($0, offset) }
            return Array(bytes.prefix(filled))
        }
        var bytes = try read(StoredFile.prefixSize + 1, at: 0)
        guard bytes.starts(with: StoredFile.backup.rawValue.utf8) else { throw BackupError.notBackup }
        let rest = Self.saltSize + BackupKeys.checkSize + Digest.size
        bytes += try read(rest + (bytes.last == 2 ? Self.passphraseLockExtra : 0), at: bytes.count)
        do {
            version = try StoredFile.backup.version(of: bytes)
            (lock, check) = try StoredFile.backup.parse(bytes) { reader in
                let (lock, _) = (try BackupLock(from: &reader), try reader.slice(Self.saltSize))
                let (check, digest) = (try reader.bytes(BackupKeys.checkSize), try reader.bytes(Digest.size))
                guard digest == Digest.of(bytes.dropLast(Digest.size)) else { throw EncodingFault() }
                return (lock, check)
            }
        } catch {
            throw error == .newerVersion(.backup) ? BackupError.newerVersion : BackupError.damaged(from: 0)
        }
        start = bytes.dropLast(BackupKeys.checkSize + Digest.size)
    }

    var bytes: [UInt8] { start + check + Digest.of(start + check) }

    func keys(under key: RecoveryKey) throws -> BackupKeys {
        let keys = BackupKeys(key, header: start)
        guard areEqual(keys.check, check) else { throw BackupError.wrongSecret }
        return keys
    }
}
