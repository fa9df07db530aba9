/// One thing that happened in a safe, as this machine saw it.
public struct LogEntry: Equatable, Sendable {
    /// What can happen.
    @nonexhaustive
    public enum Action: String, Sendable {
        case opened, added, read, exported, mounted, removed, rekeyed, renamed, trashed, restored
        /// The partner was allowed to export, and their machine then said that it had written nothing.
        case exportAllowed = "export-allowed"
        /// A request came to nothing; see `refusal`.
        case refused
        /// A rule was changed; see `rule`.
        case policy
        /// The copy that was kept of an item that had been removed out of someone's sight was deleted.
        case discarded
    }

    /// A request that came to nothing.
    public struct Refusal: Equatable, Sendable {
        /// What can be asked for.
        @nonexhaustive
        public enum Kind: String, Sendable {
            case export, mount, read, rekey, restore, policy
        }

        /// Why a request can come to nothing.
        @nonexhaustive
        public enum Reason: String, Sendable {
            /// The entry's actor said no to the other.
            case declined
            /// The entry's actor gave the other no answer.
            case unanswered
            /// The entry's actor asked while export was off.
            case noExport = "no-export"
        }

        /// What was asked for.
        public let request: Kind
        /// Why it did not happen.
        public let reason: Reason
    }

    /// One of a safe's rules, with its setting.
    @nonexhaustive
    public enum Rule: Equatable, Sendable {
        case export(isOn: Bool)
        case nearby(isOn: Bool)
        case reads(limit: Int)
    }

    /// Who can do it.
    @nonexhaustive
    public enum Actor: String, Sendable {
        case you, partner, both
        /// It happened while the safe was closed.
        case unknown
    }

    /// When, by this machine's clock, in seconds since 1970.
    public let date: Int64
    /// What happened.
    public internal(set) var action: Action
    /// Who did it.
    public let actor: Actor
    /// The item's ID, if the entry is about one item.
    public let id: String?
    /// The item's name; empty if the entry is not about one item, or the name is unknown.
    public let name: [UInt8]
    /// How many items the entry stands for.
    public let count: Int
    /// In a renaming: the name that the log last knew the item by, if any.
    public internal(set) var formerName: [UInt8]?
    /// In a refusal: of what, and why.
    public internal(set) var refusal: Refusal?
    /// In a change of rule, or the refusal of one: the new setting.
    public internal(set) var rule: Rule?
}
