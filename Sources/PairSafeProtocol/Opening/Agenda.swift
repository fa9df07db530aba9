import PairSafeCrypto

/// What one machine came for, and what it knows of the safes that it shares with the other.
package struct Agenda: Equatable, Sendable {
    package enum Purpose: Equatable, Sendable {
        case sync
        case open(SafeID?)
        /// `unfinished` is an empty safe of that name which an earlier try may have left.
        case create(name: String, rules: SafeRules, unfinished: SafeID?)
    }

    package struct Safe: Equatable, Sendable {
        package let id: SafeID
        package let epochs: [EpochTag]
        /// The number of the latest opening that this machine took part in.
        package let openings: Int
        /// The number of the latest opening that it knows the other machine to have recorded.
        package let confirmedOpenings: Int
        package let allowsExport: Bool
        package let readLimit: UInt32
        /// This machine knows of a backup that holds its present half.
        package let isBackedUp: Bool
        package let hasDrops: Bool

        package init(
            id: SafeID, epochs: [EpochTag], openings: Int, confirmedOpenings: Int, allowsExport: Bool,
            readLimit: UInt32 = SafeRules.usualReadLimit, isBackedUp: Bool = false, hasDrops: Bool = false
        ) {
            self.id = id
            self.epochs = epochs
            self.openings = openings
            self.confirmedOpenings = confirmedOpenings
            self.allowsExport = allowsExport
            self.readLimit = readLimit
            self.isBackedUp = isBackedUp
            self.hasDrops = hasDrops
        }

        /// True if this machine has forgotten an opening that the other saw it record.
        package func isOldCopy(against other: Safe) -> Bool { openings < other.confirmedOpenings }
    }

    package let purpose: Purpose
    package let safes: [Safe]
    package let destroyed: [SafeID]
    /// The sender has unpaired, and is here only to say so.
    package let isLeaving: Bool

    package init(purpose: Purpose, safes: [Safe], destroyed: [SafeID], isLeaving: Bool) {
        self.purpose = purpose
        self.safes = safes
        self.destroyed = destroyed
        self.isLeaving = isLeaving
    }

    package func safe(_ id: SafeID) -> Safe? { safes.first { $0.id == id } }

    /// In the same order on both machines.
    package func safesShared(with other: Agenda) -> [SafeID] {
        Set(safes.map(\.id)).intersection(other.safes.map(\.id)).sorted()
    }
}

extension Agenda {
    init(from reader: inout ByteReader) throws {
        switch try reader.integer(UInt8.self) {
        case 1: purpose = .sync
        case 2: purpose = .open(try reader.optional { try $0.identifier() })
        case 3:
            let (name, rules) = (try reader.name(), try SafeRules(from: &reader))
            guard name.utf8.count <= Limits.nameBytes else { throw EncodingFault() }
            purpose = .create(name: name, rules: rules, unfinished: try reader.optional { try $0.identifier() })
        default: throw EncodingFault()
        }
        safes = try reader.list(atMost: Limits.safes) { reader in
            Safe(
                id: try reader.identifier(),
                epochs: try reader.list(atMost: Limits.epochsPerSafe) { try $0.identifier() },
                openings: Int(try reader.integer(UInt32.self)), confirmedOpenings: Int(try reader.integer(UInt32.self)),
                allowsExport: try reader.flag(), readLimit: try reader.integer(), isBackedUp: try reader.flag(),
                hasDrops: try reader.flag())
        }
        destroyed = try reader.list(atMost: Limits.tombstones) { try $0.identifier() }
        isLeaving = try reader.flag()
    }

    func write(to writer: inout ByteWriter) {
        switch purpose {
        case .sync: writer.integer(UInt8(1))
        case .open(let safe):
            writer.integer(UInt8(2))
            writer.optional(safe) { $0.identifier($1) }
        case .create(let name, let rules, let unfinished):
            writer.integer(UInt8(3))
            writer.text(name)
            rules.write(to: &writer)
            writer.optional(unfinished) { $0.identifier($1) }
        }
        writer.list(safes) { writer, safe in
            writer.identifier(safe.id)
            writer.list(safe.epochs) { $0.identifier($1) }
            writer.integer(UInt32(clamping: safe.openings))
            writer.integer(UInt32(clamping: safe.confirmedOpenings))
            writer.flag(safe.allowsExport)
            writer.integer(safe.readLimit)
            writer.flag(safe.isBackedUp)
            writer.flag(safe.hasDrops)
        }
        writer.list(destroyed) { $0.identifier($1) }
        writer.flag(isLeaving)
    }
}

extension Session {
    /// Stands for an epoch in an agenda. It takes the check value, which never crosses the wire, so a copy of a
    /// machine from before a rekey can neither make it nor send ours back.
    package func mark(of epoch: Epoch, by role: Role) -> EpochTag {
        EpochTag(prefixOf: sha256(epoch.check + transcript + [role.rawValue] + Label.epoch.bytes))
    }
}
