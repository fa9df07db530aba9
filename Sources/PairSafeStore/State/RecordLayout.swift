import PairSafeCrypto

/// How partners and safes are laid out in the state, in a backup and in a move.
package enum RecordLayout: Sendable {
    /// Release 1's.
    case first
    /// Adds a partner's protection, a safe's nearby rule and each epoch's ML-KEM key.
    case second

    /// The first that says all of these, so that as many releases as possible can read them.
    init(holding partners: [KnownPartner], _ safes: [KnownSafe]) {
        let needsSecond =
            partners.contains { $0.protection > .classical }
            || safes.contains { $0.rules.isNearby || $0.epochs.contains { $0.partnersHybridKey != nil } }
        self = needsSecond ? .second : .first
    }

    /// For a move.
    package init(over protection: Protection) { self = protection == .classical ? .first : .second }
}
