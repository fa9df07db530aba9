import PairSafeStore

/// The wrong passphrases and PINs that came before an unlock. An attempt that was cut short counts as wrong.
public struct FailedAttempts: Equatable, Sendable {
    /// How many there were.
    public let count: Int
    /// When the newest 32 were made, oldest first, in seconds since 1970.
    public let dates: [Int64]
    /// The record was missing or damaged, so there may have been more.
    public let isIncomplete: Bool

    init(_ record: AttemptHistory) {
        count = Int(record.strikes)
        dates = record.dates
        isIncomplete = record.loss != .none
    }
}

/// Which guards are set. Whether there is a duress PIN is recorded nowhere.
public struct Guards: Equatable, Sendable {
    /// Unlocking takes a PIN.
    public let hasPIN: Bool
    /// A duress passphrase is set.
    public let hasDuressPassphrase: Bool
    /// A decoy is set.
    public let hasDecoy: Bool
}

/// What guards this machine. Unlocked as a decoy, the calls for a duress passphrase, a decoy and the TPM report
/// success and have no effect.
extension Machine {
    /// What was tried in vain since the last good unlock.
    public var failedAttempts: FailedAttempts { core.failedAttempts }

    /// Reads which guards are set.
    public func guards() async throws -> Guards { try await run { try $0.guards() } }

    /// From now on, every unlock takes this PIN. A duress PIN stays; nil removes both.
    public func setPIN(_ pin: PIN?) async throws { try await run { try $0.setPIN(pin) } }

    /// Unlocking with this PIN destroys every half and gives an empty machine. Needs a PIN; nil removes it.
    public func setDuressPIN(_ pin: PIN?) async throws { try await run { try $0.setDuressPIN(pin) } }

    /// Unlocking with this passphrase destroys every half and gives an empty machine. Nil removes it.
    public func setDuressPassphrase(_ passphrase: Passphrase?) async throws {
        try await run { try $0.setDuressPassphrase(passphrase) }
    }

    /// Makes a second, empty machine in this home, which this passphrase unlocks. Throws if there is one.
    public func setDecoy(_ passphrase: Passphrase) async throws { try await run { try $0.setDecoy(passphrase) } }

    /// Destroys the decoy and its halves, without asking.
    public func clearDecoy() async throws { try await run { try $0.clearDecoy() } }

    /// Binds the keys to this computer's TPM, or frees them. That takes every passphrase again: this machine's, and in
    /// `others` the duress passphrase and the decoy's, where set.
    public func setBoundToTPM(_ isBound: Bool, passphrase: Passphrase, others: [Passphrase] = []) async throws {
        try await run { try $0.setBoundToTPM(isBound, passphrase: passphrase, others: others) }
    }
}
