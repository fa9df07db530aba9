/// Records share the IDs of items. A record's ID says whose it is, its kind and its rank, so that even a closed safe
/// knows which records are superseded, and which go with an item. No item's ID can be asked for these.
package struct RecordID: Equatable, Sendable {
    fileprivate static let marker: UInt64 = 0x52_45_43

    package let id: ItemID

    package var kind: RecordKind { RecordKind(rawValue: UInt8(truncatingIfNeeded: id.low >> 32)) }
    /// Of two records of one item and kind, the one of higher rank supersedes the other.
    package var rank: UInt32 { UInt32(truncatingIfNeeded: id.low) }
    package var counter: UInt16 { UInt16(rank >> 16) }
    package var writer: Side { rank & 0x8000 == 0 ? .initiator : .responder }
    /// What all records of one item and kind have in common.
    package var place: ItemID { ItemID(recordOf: id.high, kind: kind, rank: 0) }
}

extension ItemID {
    /// `item` is the first half of the item's ID.
    package init(recordOf item: UInt64, kind: RecordKind, rank: UInt32) {
        self.init(high: item, low: RecordID.marker << 40 | UInt64(kind.rawValue) << 32 | UInt64(rank))
    }

    /// Makes an item's ID of at least 16 random bytes.
    package init(itemFrom bytes: [UInt8]) {
        let id = ItemID(prefixOf: bytes)
        self.init(high: id.high, low: id.isRecord ? id.low ^ 1 << 63 : id.low)
    }

    package var isRecord: Bool { low >> 40 == RecordID.marker }
    package var record: RecordID? { isRecord ? RecordID(id: self) : nil }
    package var isListedRecord: Bool { record.map { RecordKind.listed.contains($0.kind) } ?? false }
    package var isDerivedRecord: Bool { record?.kind.isDerived == true }
}
