import PairSafeCrypto

/// The 160 random bits that open a machine's backups. They lie in guarded memory until `text` or `cards` is used.
public struct RecoveryCode: Sendable {
    let secret: Secret

    /// A new code.
    public static func generate() -> RecoveryCode {
        RecoveryCode(secret: Secret(randomByteCount: RecoveryKey.codeSize))
    }

    /// Nine groups of four characters, the last a checksum, to be written down.
    public var text: String { Spelling.text(ofCode: secret) }

    /// Throws unless `cards(needed:of:)` takes these numbers.
    public static func checkCards(needed: Int, of total: Int) throws {
        guard Share.isPossible(needed: needed, of: total) else {
            throw PairSafeError(
                .usage, "bad-cards",
                "There can be from 2 to \(Share.mostCards) cards, of which from 2 to all are needed, "
                    + "as in \"pairsafe cards 2 3\".")
        }
    }

    /// A new set of cards. Any `needed` of them give the code, and fewer say nothing about it.
    public func cards(needed: Int, of total: Int) throws -> [RecoveryCard] {
        try Self.checkCards(needed: needed, of: total)
        return Share.split(secret, needed: needed, of: total).map {
            RecoveryCard(number: $0.number, needed: needed, total: total, set: $0.set, text: $0.text)
        }
    }
}

/// One share of a recovery code.
public struct RecoveryCard: Sendable {
    /// From 1 to `total`.
    public let number: Int
    /// How many cards give the code.
    public let needed: Int
    /// How many cards the set has.
    public let total: Int
    /// Four characters that the cards of one set have in common.
    public let set: String
    /// What has to be typed in again.
    public let text: String
}

/// What opens a backup.
@nonexhaustive
public enum BackupSecret: Sendable {
    /// A generated code.
    case code(RecoveryCode)
    /// A passphrase of the person's own, which whoever has the backup can try to guess.
    case passphrase(Passphrase)
}

extension BackupSecret {
    /// Nil if the lock takes the other kind of secret.
    func key(for lock: BackupLock) throws -> RecoveryKey? {
        switch (self, lock) {
        case (.code(let code), .code): RecoveryKey(code: code.secret)
        case (.passphrase(let passphrase), .passphrase(let cost, let salt)):
            try RecoveryKey(passphrase: passphrase.secret, cost: cost, salt: salt)
        case (.code, .passphrase), (.passphrase, .code): nil
        }
    }
}
