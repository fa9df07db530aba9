import PairSafeCrypto

/// What a machine knows of each item of one safe, without any of its keys.
package struct ItemIndex: Sendable {
    package enum Standing: Sendable {
        /// Announced by the partner, and not here yet.
        case noted
        case held
        /// It was held, and its file is gone. That is damage, never a removal.
        case missing
        case removed
    }

    package struct Record: Sendable {
        package let size: Int
        package let date: Int64
        package let standing: Standing
    }

    package private(set) var records: [ItemID: Record] = [:]
    /// Of the items held and the removals.
    package private(set) var fingerprint: Fingerprint = Fingerprint()
    private var removals: Int = 0

    /// Items that are here or expected.
    package var itemCount: Int { records.count - removals }
    package var entries: [Entry] { records.compactMap { Self.entry($0, $1) } }

    package func storedBytes(of ids: [ItemID]) -> Int { ids.reduce(0) { $0 + (records[$1]?.size ?? 0) } }
    package func standing(of id: ItemID) -> Standing? { records[id]?.standing }
    package func ids(_ standing: Standing) -> [ItemID] {
        records.compactMap { $1.standing == standing ? $0 : nil }.sorted()
    }

    /// Removal wins, for good, and a note never undoes a holding.
    mutating func apply(_ line: Ledger.Line) {
        let standing: Standing
        switch (line.mark, self.standing(of: line.id)) {
        case (_, .removed), (.noted, .held), (.noted, .missing): return
        case (.noted, _): standing = .noted
        case (.held, _): standing = .held
        case (.removed, _): standing = .removed
        }
        set(line.id, Record(size: line.size, date: line.date, standing: standing))
    }

    mutating func markMissing(_ id: ItemID) {
        guard let record = records[id], record.standing == .held else { return }
        set(id, Record(size: record.size, date: record.date, standing: .missing))
    }

    /// The fewest lines that say all this.
    var lines: [Ledger.Line] {
        records.map { id, record in
            let mark: Ledger.Mark =
                switch record.standing {
                case .noted: .noted
                case .held, .missing: .held
                case .removed: .removed
                }
            return Ledger.Line(id: id, mark: mark, size: record.size, date: record.date)
        }
    }

    private mutating func set(_ id: ItemID, _ record: Record) {
        if let old = records.updateValue(record, forKey: id), let entry = Self.entry(id, old) {
            fingerprint.remove(entry)
        }
        if let entry = Self.entry(id, record) { fingerprint.insert(entry) }
        if record.standing == .removed { removals += 1 }
    }

    private static func entry(_ id: ItemID, _ record: Record) -> Entry? {
        switch record.standing {
        case .held: Entry(id: id, size: max(record.size, 1))
        case .removed: Entry(removing: id)
        case .noted, .missing: nil
        }
    }
}
