/// What a record says of its item. A kind that we do not know is carried and otherwise ignored.
package struct RecordKind: RawRepresentable, Hashable, Sendable {
    package static let name: RecordKind = RecordKind(rawValue: 1)
    package static let trash: RecordKind = RecordKind(rawValue: 2)
    /// Names the earlier versions of a note that this item takes the place of.
    package static let edition: RecordKind = RecordKind(rawValue: 5)
    /// The kinds that show in lists.
    package static let listed: [RecordKind] = [name, trash, albums(by: .initiator), albums(by: .responder), edition]

    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }

    /// Each side has a kind of its own, so that neither's filing supersedes the other's.
    package static func albums(by side: Role) -> RecordKind { RecordKind(rawValue: 2 + side.rawValue) }

    /// Such a record is made from the content, and takes the content key to open.
    package var isDerived: Bool { rawValue >= 128 }
}

/// Records share the IDs of items. A record's ID says whose it is, its kind and its rank, so that even a closed safe
/// knows which records are superseded, and which go with an item.
extension ItemID {
    private static let recordMarker: UInt64 = 0x52_45_43

    /// `item` is the first half of the item's ID.
    package init(recordOf item: UInt64, kind: RecordKind, rank: UInt32) {
        self.init(high: item, low: Self.recordMarker << 40 | UInt64(kind.rawValue) << 32 | UInt64(rank))
    }

    /// The side is part of the ID, so that the two never draw the same.
    package init(recordOf item: ItemID, kind: RecordKind, counter: UInt16, by side: Role) {
        let drawn = UInt32(truncatingIfNeeded: ItemID.random().low) & 0x7fff | (side == .responder ? 0x8000 : 0)
        self.init(recordOf: item.high, kind: kind, rank: UInt32(counter) << 16 | drawn)
    }

    /// Makes an item's ID of at least 16 random bytes.
    package init(itemFrom bytes: [UInt8]) {
        let id = ItemID(prefixOf: bytes)
        self.init(high: id.high, low: id.isRecord ? id.low ^ 1 << 63 : id.low)
    }

    package static func random() -> ItemID { ItemID(itemFrom: randomBytes(16)) }

    package var isRecord: Bool { low >> 40 == Self.recordMarker }
    package var recordKind: RecordKind { RecordKind(rawValue: UInt8(truncatingIfNeeded: low >> 32)) }
    /// Of two records of one item and kind, the one of higher rank supersedes the other.
    package var recordRank: UInt32 { UInt32(truncatingIfNeeded: low) }
    package var recordCounter: UInt16 { UInt16(recordRank >> 16) }
    package var recordWriter: Role { recordRank & 0x8000 == 0 ? .initiator : .responder }
    /// What all records of one item and kind have in common.
    package var recordPlace: ItemID { ItemID(recordOf: high, kind: recordKind, rank: 0) }
}

extension ListKey {
    /// For something that shows in lists. Each record has its own random salt.
    package func recordKey(salt: [UInt8]) -> RecordKey { RecordKey(deriving: secret, salt: salt, .record) }
}
