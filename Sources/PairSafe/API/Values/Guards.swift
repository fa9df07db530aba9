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
