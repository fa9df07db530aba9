import PairSafeBase
import PairSafeStore

/// What the records that show in lists say: new names, the trash, albums, rotations and dates.
struct ItemEdits {
    /// Kept as it came, which is small, and is what the index stores.
    private struct Said {
        let itemLow: UInt64
        let arrived: Int64
        let payload: [UInt8]
    }

    static let inTrash: [UInt8] = [1]
    static let outOfTrash: [UInt8] = [0]
    static let mostPredecessors: Int = 256

    /// By kind, and then by the first half of the item's ID, like the records themselves.
    private var said: [[UInt64: Said]] = RecordKind.listed.map { _ in [:] }

    /// Asked for each item of an opening, where a key path would be looked up at run time.
    var isEmpty: Bool { said.allSatisfy { $0.isEmpty } }

    /// Those that either side has ever put in an album. One may come twice.
    var filedItems: [ItemID] {
        [Side.initiator, .responder].compactMap { Self.place(.albums(by: $0)) }.flatMap { place in
            said[place].map { ItemID(high: $0, low: $1.itemLow) }
        }
    }

    var hasAlbums: Bool {
        [Side.initiator, .responder].contains { side in Self.place(.albums(by: side)).map { !said[$0].isEmpty } == true
        }
    }

    var hasRotations: Bool { Self.place(.rotation).map { !said[$0].isEmpty } == true }

    var hasDates: Bool { Self.place(.date).map { !said[$0].isEmpty } == true }

    /// The item that the record held in this one's place is about.
    func item(of record: ItemID) -> ItemID? {
        Self.place(record.record?.kind).flatMap { said[$0][record.high] }.map {
            ItemID(high: record.high, low: $0.itemLow)
        }
    }

    mutating func insert(_ record: ListedRecord, arrived: Int64) {
        guard let place = Self.place(record.id.record?.kind) else { return }
        said[place][record.item.high] = Said(itemLow: record.item.low, arrived: arrived, payload: record.payload)
    }

    mutating func forget(record id: ItemID) {
        if let place = Self.place(id.record?.kind) { said[place][id.high] = nil }
    }

    func payload(_ kind: RecordKind, of item: ItemID) -> [UInt8]? { said(kind, of: item)?.payload }

    func payload(inPlaceOf record: ItemID) -> [UInt8]? {
        Self.place(record.record?.kind).flatMap { said[$0][record.high]?.payload }
    }

    func name(of item: ItemID) -> [UInt8]? {
        payload(.name, of: item).flatMap { ItemName.isWithinLimits($0) ? ItemName.tamed($0) : nil }
    }

    /// When this machine learned that the item is in the trash. No date of the partner's plays a part.
    func trashed(_ item: ItemID) -> Int64? {
        said(.trash, of: item).flatMap { $0.payload == Self.inTrash ? $0.arrived : nil }
    }

    /// The earlier versions that the item takes the place of.
    func predecessors(of item: ItemID) -> [ItemID] {
        guard let payload = payload(.edition, of: item), payload.count.isMultiple(of: 16),
            payload.count / 16 <= Self.mostPredecessors
        else { return [] }
        return payload.pieces(of: 16).map(ItemID.init(prefixOf:)).filter { $0 != item }
    }

    /// Clockwise, from 0 to 3.
    func quarterTurns(of item: ItemID) -> Int {
        guard let payload = payload(.rotation, of: item), payload.count == 1, payload[0] < 4 else { return 0 }
        return Int(payload[0])
    }

    func givenDate(of item: ItemID) -> GivenDate? { payload(.date, of: item).flatMap(GivenDate.init) }

    func filings(of item: ItemID, by side: Side) -> AlbumFilings {
        payload(.albums(by: side), of: item).flatMap { try? AlbumFilings(parsing: $0) } ?? AlbumFilings()
    }

    func albums(of item: ItemID) -> [[UInt8]] {
        filings(of: item, by: .initiator).albums(with: filings(of: item, by: .responder))
    }

    private func said(_ kind: RecordKind, of item: ItemID) -> Said? {
        Self.place(kind).flatMap { said[$0][item.high] }.flatMap { $0.itemLow == item.low ? $0 : nil }
    }

    /// The kinds that show in lists are numbered from 1.
    private static func place(_ kind: RecordKind?) -> Int? {
        kind.flatMap { (1...RecordKind.listed.count).contains(Int($0.rawValue)) ? Int($0.rawValue) - 1 : nil }
    }
}
