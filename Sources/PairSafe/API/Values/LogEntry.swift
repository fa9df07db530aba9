/// One thing that happened in a safe, as this machine saw it.
public struct LogEntry: Equatable, Sendable {
    /// What can happen.
    @nonexhaustive
    public enum Action: String, Sendable {
        case opened, added, read, exported, mounted, removed, rekeyed, renamed, trashed, restored
        /// The partner was allowed to export, and their machine then said that it had written nothing.
        case exportAllowed = "export-allowed"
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
}
