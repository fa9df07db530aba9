import PairSafeCrypto

/// What a machine knows of each item and record of one safe, without any of its keys.
package struct ItemIndex: Sendable {
    package enum Standing: UInt8, CaseIterable, Sendable {
        /// Announced by the partner, and not here yet.
        case noted
        case held
        /// It was held, and its file is gone. That is damage, never a removal.
        case missing
        case removed
    }

    package struct Row: Sendable {
        package let size: Int
        package let date: Int64
        package let standing: Standing
    }

    /// A row for each item and each removal. The sealed records are in `table`.
    package private(set) var itemRows: RowTable = RowTable()
    /// Of the items and records held, and the removals.
    package private(set) var fingerprint: Fingerprint = Fingerprint()
    /// Files that are no part of the set until they authenticate; see `StrayFiles`.
    package internal(set) var strays: Set<ItemID> = []
    private var table: RecordTable = RecordTable()
    /// False for drops, which have no records, and which only their dropper may remove.
    private let hasTwins: Bool

    init(hasTwins: Bool = true) { self.hasTwins = hasTwins }

    /// Items that are here or expected.
    package var itemCount: Int { itemRows.count - itemRows.count(.removed) }
    var rowCount: Int { itemRows.count + table.count }

    func heldCount(ofRecords: Bool) -> Int { ofRecords ? table.heldCount : itemRows.count(.held) }
    mutating func reserve(_ count: Int) { itemRows.reserve(count) }

    package var entries: [SetEntry] {
        var entries: [SetEntry] = []
        entries.reserveCapacity(fingerprint.count)
        forEachRow { id, row in if let entry = Self.entry(id, row) { entries.append(entry) } }
        return entries
    }

    /// An unknown item counts as removed if its twin has been.
    package func row(of id: ItemID) -> Row? { itemRows[id] ?? rowWithoutOwn(of: id) }

    private func rowWithoutOwn(of id: ItemID) -> Row? {
        if let record = id.record { return table.row(of: record) }
        return hasTwins && table.isGone(id.high) ? Row(size: 0, date: 0, standing: .removed) : nil
    }

    /// Adds the items whose IDs start as one of these does. They share its records, so they must go with it, visibly.
    package func withTwins(_ ids: [ItemID]) -> [ItemID] {
        let starts = Set(ids.lazy.filter { !$0.isRecord && !table.isGone($0.high) }.map(\.high))
        guard hasTwins, !starts.isEmpty else { return ids }
        return ids + Set(starts.flatMap(living(startingWith:))).subtracting(ids).sorted()
    }

    /// Those of these items whose IDs start like that of another item which is here or expected.
    package func havingTwins(_ ids: [ItemID]) -> [ItemID] {
        guard hasTwins else { return [] }
        let sharers = Dictionary(grouping: ids.filter { !$0.isRecord }, by: \.high).mapValues {
            Set($0 + living(startingWith: $0[0].high)).count
        }
        return ids.filter { !$0.isRecord && sharers[$0.high, default: 0] > 1 }
    }

    private func living(startingWith high: UInt64) -> [ItemID] {
        itemRows.ids(startingWith: high).filter { itemRows.standing(of: $0) != .removed }
    }

    /// True if the item that this ID, or this record, belongs to has been removed.
    func isGone(_ id: ItemID) -> Bool { table.isGone(id.high) }

    /// Records whose item is not known here at all.
    package var orphans: [ItemID] { recordIDs(.held) { item(ofRecord: $0) == nil } }

    package func listedRecords(of item: ItemID) -> [ItemID] {
        table.isEmpty ? [] : RecordKind.listed.compactMap { heldRecord($0, of: item) }
    }

    /// Those of all held items.
    package var listedRecords: [ItemID] {
        table.heldIDs(of: RecordKind.listed).filter { record in
            itemRows.ids(startingWith: record.high).contains { itemRows.standing(of: $0) == .held }
        }.sorted()
    }

    package func storedBytes(of ids: [ItemID]) -> Int { ids.reduce(0) { $0 + (row(of: $1)?.size ?? 0) } }
    package func standing(of id: ItemID) -> Standing? { itemRows.standing(of: id) ?? rowWithoutOwn(of: id)?.standing }

    /// Faster than asking for each.
    func standings(of ids: [ItemID]) -> [Standing?] {
        zip(ids, itemRows.standings(of: ids)).map { $1 ?? rowWithoutOwn(of: $0)?.standing }
    }

    /// Of items only.
    package func ids(_ standing: Standing) -> [ItemID] { itemRows.ids(standing).sorted() }

    package func recordIDs(_ standing: Standing, where isWanted: (ItemID) -> Bool = { _ in true }) -> [ItemID] {
        var ids: [ItemID] = []
        table.forEachRow { id, row in if row.standing == standing && isWanted(id) { ids.append(id) } }
        return ids.sorted()
    }

    /// The items, and then the records, that should have a file.
    package var storedIDs: [ItemID] { ids(.held) + ids(.missing) + recordIDs(.held) + recordIDs(.missing) }

    package func heldRecord(_ kind: RecordKind, of item: ItemID) -> ItemID? { table.heldID(kind, of: item.high) }
    package func heldRecord(inPlaceOf id: ItemID) -> ItemID? { id.record.flatMap { heldRecord($0.kind, of: id) } }

    package func item(ofRecord id: ItemID) -> ItemID? { itemRows.ids(startingWith: id.high).first { !$0.isRecord } }

    /// True if the index's shard may name this item or record.
    func knows(_ id: ItemID) -> Bool { row(of: id) != nil || !listedRecords(of: id).isEmpty }

    /// Removal wins, for good, and a note never undoes a holding. Returns the records that this made obsolete.
    @discardableResult
    mutating func apply(_ line: Ledger.Line) -> [ItemID] {
        if line.mark != .noted, !strays.isEmpty { strays.remove(line.id) }
        switch (line.mark, standing(of: line.id)) {
        case (.removed, _):
            guard itemRows[line.id]?.standing != .removed else { return [] }
            let gone = line.id.isRecord ? setRecord(line.id, nil) : removeRecords(of: line.id)
            setRow(line.id, Row(size: line.size, date: line.date, standing: .removed))
            return gone
        case (.held, .removed):
            return line.id.isRecord ? [line.id] : []
        case (.noted, .removed), (.noted, .held), (.noted, .missing):
            return []
        case (.noted, _), (.held, _):
            return set(line.id, Row(size: line.size, date: line.date, standing: line.mark == .held ? .held : .noted))
        }
    }

    mutating func replay(_ lines: [Ledger.Line]) {
        // Searching for all at once makes each search below quick.
        _ = itemRows.standings(of: lines.map { $0.id })
        for line in lines { apply(line) }
    }

    mutating func markMissing(_ id: ItemID) {
        guard let row = row(of: id), row.standing == .held else { return }
        _ = set(id, Row(size: row.size, date: row.date, standing: .missing))
    }

    /// Drops the row of an item or a record that is not removed, as if it had never been heard of.
    mutating func forget(_ id: ItemID) {
        if id.isRecord {
            _ = setRecord(id, nil)
        } else if let row = itemRows[id], row.standing != .removed {
            _ = itemRows.set(id, nil)
            if let entry = Self.entry(id, row) { fingerprint.remove(entry) }
        }
    }
    mutating func forgetObsoleteRecords() { table.forgetObsolete() }

    func forEachRow(_ take: (ItemID, Row) -> Void) {
        itemRows.forEach(take)
        table.forEachRow(take)
    }

    /// The fewest lines that say all this.
    var lines: [Ledger.Line] {
        var lines: [Ledger.Line] = []
        forEachRow { id, row in
            let mark: Ledger.Mark =
                switch row.standing {
                case .noted: .noted
                case .held, .missing: .held
                case .removed: .removed
                }
            lines.append(Ledger.Line(id: id, mark: mark, size: row.size, date: row.date))
        }
        return lines
    }

    private mutating func set(_ id: ItemID, _ row: Row) -> [ItemID] {
        guard !id.isRecord else { return setRecord(id, row) }
        setRow(id, row)
        return []
    }

    private mutating func setRow(_ id: ItemID, _ row: Row) {
        if let old = itemRows.set(id, row), let entry = Self.entry(id, old) {
            fingerprint.remove(entry)
        }
        if let entry = Self.entry(id, row) { fingerprint.insert(entry) }
    }

    private mutating func setRecord(_ id: ItemID, _ row: Row?) -> [ItemID] {
        let displaced = id.record.flatMap { table.set($0, row) }
        if let displaced { drop(displaced) }
        if let row, let entry = Self.entry(id, row) { fingerprint.insert(entry) }
        return displaced.map { $0 == id ? [] : [$0] } ?? []
    }

    private mutating func removeRecords(of item: ItemID) -> [ItemID] {
        let ids = table.removeItem(item)
        for id in ids { drop(id) }
        return ids
    }

    /// Takes a record that was held out of the fingerprint, which ignores sizes.
    private mutating func drop(_ id: ItemID) { fingerprint.remove(SetEntry(id: id, size: 1)) }

    private static func entry(_ id: ItemID, _ row: Row) -> SetEntry? {
        switch row.standing {
        case .held: SetEntry(id: id, size: max(row.size, 1))
        case .removed: SetEntry(removing: id)
        case .noted, .missing: nil
        }
    }
}
