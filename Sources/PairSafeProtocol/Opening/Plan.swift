import PairSafeCrypto

/// What two agendas come to. Both machines work it out alone, and reach the same result.
package enum Plan: Equatable, Sendable {
    /// Even out closed safes.
    case trade
    case open(SafeID)
    case choose(among: [SafeID])
    /// `isAgreed` is false if one of the two only ran `open`, and must be asked.
    case create(name: String, rules: SafeRules, isAgreed: Bool)
    /// The two asked for different things.
    case disagreement
    /// One of the two has no half of this safe.
    case unshared(SafeID)
    case nothingShared

    package init(own: Agenda, theirs: Agenda) {
        let shared = own.safesShared(with: theirs)
        switch (Self.resumed(own.purpose, shared), Self.resumed(theirs.purpose, shared)) {
        case (.sync, _), (_, .sync):
            self = .trade
        case _ where own.isLeaving || theirs.isLeaving:
            self = .nothingShared
        case (.open(nil), .open(nil)):
            self = shared.count > 1 ? .choose(among: shared) : shared.first.map(Plan.open) ?? .nothingShared
        case (.open(let first?), .open(let second?)) where first != second:
            self = .disagreement
        case (.open(let safe?), .open), (.open(nil), .open(let safe?)):
            self = shared.contains(safe) ? .open(safe) : .unshared(safe)
        case (.create(let name, let rules, _), .create(let otherName, let otherRules, _)):
            self =
                name == otherName && rules == otherRules
                ? .create(name: name, rules: rules, isAgreed: true) : .disagreement
        case (.create(let name, let rules, _), .open(nil)), (.open(nil), .create(let name, let rules, _)):
            self = .create(name: name, rules: rules, isAgreed: false)
        case (.create, .open), (.open, .create):
            self = .disagreement
        }
    }

    /// A `create` whose earlier try left a half on both machines is finished by opening that safe.
    private static func resumed(_ purpose: Agenda.Purpose, _ shared: [SafeID]) -> Agenda.Purpose {
        if case .create(_, _, let unfinished?) = purpose, shared.contains(unfinished) { return .open(unfinished) }
        return purpose
    }
}
