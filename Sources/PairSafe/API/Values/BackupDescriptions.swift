/// A backup that this machine wrote or restored, as it stands for one safe.
public struct BackupInfo: Equatable, Sendable {
    /// What has happened to the safe since, the gravest first.
    @nonexhaustive
    public enum State: String, Sendable {
        /// Writing it was interrupted, so it restores nothing. What was written may still hold the half.
        case unfinished
        /// A rekey has replaced its half, so it no longer opens the safe.
        case rekeyed
        /// One of the two has changed machines. After restoring it, both have to pair again and reattach.
        case needsReattach = "needs-reattach"
        /// Items have been added, changed or removed.
        case itemsChanged = "items-changed"
        /// Nothing that it holds has changed.
        case current
    }

    /// When it was made, in seconds since 1970.
    public let date: Int64
    /// Where it was; nil for a pipe.
    public let path: [UInt8]?
    /// True if it leaves the items out.
    public let isKeysOnly: Bool
    /// What has happened since.
    public let state: State
}

/// What a backup holds.
public struct BackupReport: Equatable, Sendable {
    /// Safes whose half it has.
    public internal(set) var safes: Int = 0
    /// Partners.
    public internal(set) var partners: Int = 0
    /// Whole items, of all safes.
    public internal(set) var items: Int = 0
    /// Items that were damaged or missing when it was made.
    public internal(set) var damaged: Int = 0
    /// Its size.
    public internal(set) var bytes: Int = 0
    /// Where it was written, if that was beside an earlier backup which it must not replace.
    public internal(set) var otherPath: [UInt8]?
    /// Where the earlier backup lies now, if it was kept because it holds items that have been removed since.
    public internal(set) var earlierPath: [UInt8]?
}

/// What a restore did.
public struct RestoreReport: Equatable, Sendable {
    /// Safes that were not whole on this machine before.
    public internal(set) var safes: Int = 0
    /// Partners that were new to it.
    public internal(set) var partners: Int = 0
    /// Items that were missing or damaged here.
    public internal(set) var items: Int = 0
    /// The backup's items that have been removed here since.
    public internal(set) var removed: Int = 0
}

/// What one of this machine's safes has that a backup lacks.
package struct BackupGap: Sendable {
    package enum Half: String, Sendable {
        case held
        /// The backup's is from another epoch.
        case rekeyed
        /// The backup does not know the safe.
        case absent
    }

    /// Where no name can be read, the first digits of its ID.
    package let safe: String
    package let half: Half
    /// Oldest first.
    package let items: [StoredItem]
    /// Later changes to the names, albums or trash of items that it does have.
    package let changes: Int
}
