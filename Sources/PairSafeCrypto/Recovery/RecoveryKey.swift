/// What a backup is locked with.
package enum BackupLock: Equatable, Sendable {
    case code
    case passphrase(PassphraseCost, salt: [UInt8])

    package init(from reader: inout ByteReader) throws {
        switch try reader.integer(UInt8.self) {
        case 1: self = .code
        case 2:
            let cost = PassphraseCost(kibibytes: try reader.integer(), passes: try reader.integer())
            guard cost.isPlausible else { throw EncodingFault() }
            self = .passphrase(cost, salt: try reader.bytes(PassphraseCost.saltSize))
        default: throw EncodingFault()
        }
    }

    package func write(to writer: inout ByteWriter) {
        guard case .passphrase(let cost, let salt) = self else { return writer.integer(UInt8(1)) }
        writer.integer(UInt8(2))
        writer.integer(cost.kibibytes)
        writer.integer(cost.passes)
        writer.bytes(salt)
    }
}

/// The secret that all of a machine's backups share: a recovery code, or a stretched passphrase.
package struct RecoveryKey: Sendable {
    package static let codeSize: Int = 20

    package let lock: BackupLock
    package let key: Key<RecoveryKey>

    package init(lock: BackupLock, key: Key<RecoveryKey>) {
        self.lock = lock
        self.key = key
    }

    package init(code: Secret) {
        precondition(code.count == Self.codeSize)
        let padded = Secret(count: Key<RecoveryKey>.size) { output in
            code.withPointer { output.update(from: $0, count: Self.codeSize) }
        }
        self.init(lock: .code, key: Key(padded))
    }

    package init(passphrase: Secret, cost: PassphraseCost, salt: [UInt8]) throws {
        self.init(lock: .passphrase(cost, salt: salt), key: Key(try cost.stretch(passphrase, salt: salt).secret))
    }

    package var code: Secret? { lock == .code ? key.secret.slice(0..<Self.codeSize) : nil }
}

/// The keys of one backup.
package struct BackupKeys: Sendable {
    package static let checkSize: Int = 16

    package let stream: Key<BackupKeys>
    package let carry: CarryKey
    package let check: [UInt8]

    package init(_ recovery: RecoveryKey, header: [UInt8]) {
        let keys = hkdf(recovery.key.secret, salt: header, info: Label.backup.bytes, count: 64 + Self.checkSize)
        stream = Key(keys.slice(0..<32))
        carry = CarryKey(keys.slice(32..<64))
        check = keys.withBytes { Array($0[64...]) }
    }
}
