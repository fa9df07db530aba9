import CSodium
@_exported import PairSafeBase

package func randomBytes(_ count: Int) -> [UInt8] {
    precondition(isSodiumReady)
    var bytes = [UInt8](repeating: 0, count: count)
    randombytes_buf(&bytes, count)
    return bytes
}

/// A uniform number in `0..<limit`.
package func randomNumber(below limit: UInt32) -> UInt32 {
    precondition(isSodiumReady)
    return randombytes_uniform(limit)
}

extension Identifier {
    package static func random() -> Identifier { Identifier(prefixOf: randomBytes(16)) }
}

extension ItemID {
    package static func random() -> ItemID { ItemID(itemFrom: randomBytes(16)) }

    /// The side is part of the ID, so that the two never draw the same.
    package init(recordOf item: ItemID, kind: RecordKind, counter: UInt16, by side: Side) {
        let drawn = UInt32(truncatingIfNeeded: ItemID.random().low) & 0x7fff | (side == .responder ? 0x8000 : 0)
        self.init(recordOf: item.high, kind: kind, rank: UInt32(counter) << 16 | drawn)
    }
}
