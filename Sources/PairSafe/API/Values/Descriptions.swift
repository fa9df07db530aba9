/// Someone this machine is paired with.
public struct PartnerInfo: Equatable, Sendable {
    /// Where a pairing stands.
    @nonexhaustive
    public enum State: String, Sendable {
        /// The usual state.
        case paired
        /// Unpaired here. The link lasts until a `sync` has told them.
        case leaving
        /// They have unpaired.
        case gone
    }

    /// Their name, unique on this machine.
    public let name: String
    /// Where the pairing stands.
    public let state: State
}

/// A safe that this machine holds a half of.
public struct SafeInfo: Equatable, Sendable {
    /// Where a safe stands.
    @nonexhaustive
    public enum State: String, Sendable {
        /// It opens when both are there.
        case ready
        /// Creating it was interrupted; running `create` again finishes it.
        case pending
        /// A move to this machine, or a restore, was interrupted.
        case arriving
        /// A move from this machine was interrupted.
        case moving
        /// The partner destroyed their half.
        case closed
    }

    /// The safe's name.
    public let name: String
    /// The partner's name.
    public let partner: String
    /// Where the safe stands.
    public let state: State
    /// The safe's rules.
    public let options: SafeOptions
    /// True if the partner said, when you last met, that they have a backup of their half.
    public let partnerHasBackup: Bool
}

/// What a closed safe shows of an item.
public struct StoredItem: Equatable, Sendable {
    /// 32 hexadecimal digits.
    public let id: String
    /// Bytes on disk, padding included.
    public let size: Int
    /// When it reached this machine, in seconds since 1970.
    public let arrived: Int64
}

/// An open safe at a glance.
public struct SafeStatus: Equatable, Sendable {
    /// Items on this machine.
    public let items: Int
    /// Their bytes of content.
    public let bytes: Int
    /// Items that are still to come from the partner.
    public let toReceive: Int
    /// Items that the partner is known not to have yet.
    public let toSend: Int
    /// The safe's rules.
    public let options: SafeOptions
    /// In a strict safe: how many items the partner may read in one opening unasked.
    public let readLimit: Int?
    /// How often the halves have been replaced.
    public let epoch: Int
    /// The latest heartbeat's round trip, or how long one has been away if that is more.
    public let roundTrip: Duration
    /// Why this connection is not post-quantum, as a clause that names the machine; nil if it is.
    package let lackOfPostQuantum: String?

    /// True if this connection also rests on ML-KEM, so that a recording is of no use with a quantum computer.
    public var isPostQuantum: Bool { lackOfPostQuantum == nil }
}

/// What `add` did. Each file that was not simply added is also named in a notice.
public struct AddReport: Equatable, Sendable {
    /// Files that are now durable on this machine.
    public internal(set) var added: Int = 0
    /// Their bytes.
    public internal(set) var bytes: Int = 0
    /// Files that the safe already held, with the same name and content.
    public internal(set) var duplicates: Int = 0
    /// Entries that could not be added or, by `moveIn`, deleted.
    public internal(set) var skipped: Int = 0
    /// Originals that `moveIn` deleted.
    public internal(set) var deleted: Int = 0

    mutating func include(_ other: AddReport) {
        (added, bytes, duplicates) = (added + other.added, bytes + other.bytes, duplicates + other.duplicates)
    }
}

/// What `export` did. Each item that was not written is named in a notice.
public struct ExportReport: Equatable, Sendable {
    /// Files written.
    public internal(set) var exported: Int = 0
    /// Their bytes.
    public internal(set) var bytes: Int = 0
    /// Items that could not be written, or whose file already exists.
    public internal(set) var skipped: Int = 0
    /// Items whose stored copy is damaged.
    public internal(set) var damaged: Int = 0
}

/// What `verify` found. Each item that is not whole is named in a notice.
public struct VerifyReport: Equatable, Sendable {
    /// Items looked at.
    public internal(set) var checked: Int = 0
    /// Items that were mended from the partner's copy.
    public internal(set) var repaired: Int = 0
    /// Items, or halves, that are still damaged or missing.
    public internal(set) var damaged: Int = 0
}

/// What a move carried.
public struct MoveReport: Equatable, Sendable {
    /// Safes that are now on the new machine.
    public let safes: Int
    /// Partners that are now on the new machine.
    public let partners: Int
}
