import PairSafeCrypto

/// The records of one safe, without any of its keys. It holds one record for each item and kind, and forgets the
/// superseded: their IDs alone show that they are no longer wanted.
struct RecordTable: Sendable {
    private struct Held {
        let rank: UInt32
        let size: UInt32
        let date: Int64
    }

    /// By kind, and then by the first half of the item's ID.
    private var held: [RecordKind: [UInt64: Held]] = [:]
    /// Noted or missing. Some may have become obsolete since.
    private var expected: [ItemID: ItemIndex.Row] = [:]
    private var removedItems: Set<UInt64> = []

    var isEmpty: Bool { held.isEmpty && expected.isEmpty }
    var count: Int { heldCount + expected.count }
    var heldCount: Int { held.values.reduce(0) { $0 + $1.count } }

    func isGone(_ item: UInt64) -> Bool { removedItems.contains(item) }

    func heldID(_ kind: RecordKind, of item: UInt64) -> ItemID? {
        held[kind]?[item].map { ItemID(recordOf: item, kind: kind, rank: $0.rank) }
    }

    func heldIDs(of kinds: [RecordKind]) -> [ItemID] {
        kinds.flatMap { kind in held[kind, default: [:]].map { ItemID(recordOf: $0, kind: kind, rank: $1.rank) } }
    }

    /// A record that is superseded, or whose item is gone, counts as removed.
    func row(of record: RecordID) -> ItemIndex.Row? {
        let id = record.id
        let rival = held[record.kind]?[id.high]
        if let rival, rival.rank == record.rank { return Self.heldRow(rival) }
        let isObsolete = removedItems.contains(id.high) || rival.map { $0.rank > record.rank } == true
        return isObsolete ? ItemIndex.Row(size: 0, date: 0, standing: .removed) : expected[id]
    }

    /// Passes every record that is held, noted or missing.
    func forEachRow(_ take: (ItemID, ItemIndex.Row) -> Void) {
        for (kind, records) in held {
            for (item, record) in records {
                take(ItemID(recordOf: item, kind: kind, rank: record.rank), Self.heldRow(record))
            }
        }
        for (id, row) in expected where id.record.flatMap(self.row)?.standing != .removed { take(id, row) }
    }

    /// Nil forgets the record. Returns the one that was held in its place, if that no longer is.
    mutating func set(_ record: RecordID, _ row: ItemIndex.Row?) -> ItemID? {
        let (id, before) = (record.id, heldID(record.kind, of: record.id.high))
        if let row, row.standing == .held {
            expected[id] = nil
            held[record.kind, default: [:]][id.high] = Held(
                rank: record.rank, size: UInt32(min(row.size, SealedRecord.largestFile)), date: row.date)
            return before
        }
        expected[id] = row
        guard before == id else { return nil }
        held[record.kind]?[id.high] = nil
        return id
    }

    /// Returns the records that it had.
    mutating func removeItem(_ item: ItemID) -> [ItemID] {
        removedItems.insert(item.high)
        let records = held.keys.compactMap { heldID($0, of: item.high) }
        for record in records.compactMap(\.record) { held[record.kind]?[item.high] = nil }
        return records
    }

    mutating func forgetObsolete() {
        expected = expected.filter { id, _ in id.record.flatMap(row)?.standing != .removed }
    }

    private static func heldRow(_ record: Held) -> ItemIndex.Row {
        ItemIndex.Row(size: Int(record.size), date: record.date, standing: .held)
    }
}
