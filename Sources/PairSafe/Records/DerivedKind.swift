import PairSafeCrypto
import PairSafeStore

/// These block, and do not count as activity. None of it is public API.
extension OpenSafe {
    /// Rises whenever a derived record is stored here or arrives.
    package var derivedRevision: Int { visit.contents.derivedRevision.withLock { $0 } }

    /// Needs no key and no disk, and counts as no read.
    package func hasDerived(_ kind: DerivedKind, of item: Item) -> Bool { derivedVersion(kind, of: item) != nil }

    /// Differs once another record has taken this one's place. Needs no key and no disk.
    package func derivedVersion(_ kind: DerivedKind, of item: Item) -> UInt32? {
        ItemID(hex: item.id).flatMap { id in visit.contents.items.look { $0.heldRecord(kind.recordKind, of: id) } }?
            .record?.rank
    }

    /// Nil if there is none, or it does not open. In a strict safe this is a read of the item.
    package func derived(_ kind: DerivedKind, of item: Item) throws -> [UInt8]? {
        try explained { try ItemID(hex: item.id).flatMap { try visit.contents.derived(kind, of: $0) } }
    }

    package func storeDerived(_ kind: DerivedKind, _ payload: [UInt8], of item: Item) throws {
        try storeDerived([(kind, payload, item)])
    }

    /// Flushes once. Items that have been removed or cannot be read are passed over.
    package func storeDerived(_ records: [(kind: DerivedKind, payload: [UInt8], item: Item)]) throws {
        let drafts = records.compactMap { record in
            ItemID(hex: record.item.id).map { Draft(kind: record.kind.recordKind, item: $0, payload: record.payload) }
        }
        try explained { try visit.contents.write(drafts) }
    }
}
