import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// A record that is yet to be sealed.
struct Draft {
    let kind: RecordKind
    let item: ItemID
    let payload: [UInt8]
}

extension Draft {
    init(rotating item: ItemID, to quarterTurns: Int) {
        self.init(kind: .rotation, item: item, payload: [UInt8(quarterTurns & 3)])
    }
}

/// Writing and opening the records of an open safe.
struct RecordKeeper {
    private static let recordsPerFlush: Int = 4096

    private let set: ItemSet
    private let items: ItemStore
    private let writing: Monitor<Void>
    private var keys: any KeySource { self.set.keys }

    init(of set: ItemSet, store: ItemStore, writing: Monitor<Void>) {
        (self.set, items, self.writing) = (set, store, writing)
    }

    /// Whether to open it unasked. Where reads are seen, opening a derived record is one.
    func mayOpen(_ id: ItemID) -> Bool { !(id.isDerivedRecord && keys.readsAreSeen) }

    /// Each draft supersedes the record of its item and kind. They are durable here on return.
    func write(_ drafts: [Draft]) throws {
        guard drafts.allSatisfy({ $0.payload.count <= SealedRecord.largestPayload }) else {
            throw PairSafeError(.failed, .limit, "The limit is 1 MiB a record.")
        }
        try items.checkCount(adding: 0, records: drafts.count)
        for piece in drafts.pieces(of: Self.recordsPerFlush) {
            // In a strict safe this may wait for the partner, which must not hold up other writers.
            let keyed = try piece.compactMap { draft in try sealingEpoch(of: draft).map { (draft, $0) } }
            try writing.withLock { _ in try commit(keyed) }
        }
    }

    func derived(_ kind: DerivedKind, of item: ItemID) throws -> [UInt8]? {
        try keys.checkOpen()
        var payload: [UInt8]?
        guard let id = items.look({ $0.heldRecord(kind.recordKind, of: item) }) else { return nil }
        _ = try survivesReading {
            let record = try items.record(id)
            // A strict safe keeps the key that it fetches, so a record must not choose the epoch.
            guard record.item == item, try mayOpen(id) || record.epoch == set.files.reader(of: item).epoch else {
                return
            }
            payload = try record.payload(keys: keys)
        }
        return payload
    }

    /// Throws unless the record opens. One whose opening would be a read passes on its checksum.
    func authenticate(record id: ItemID, isStaged: Bool = false) throws {
        guard mayOpen(id) else { return }
        _ = try items.record(id, isStaged: isStaged).payload(keys: keys)
    }

    /// Nil if the item is gone, or its content key cannot be known.
    private func sealingEpoch(of draft: Draft) throws -> UInt32? {
        guard items.look({ $0.standing(of: draft.item) }) != .removed else { return nil }
        guard draft.kind.isDerived else { return keys.epochs.current }
        var epoch: UInt32?
        _ = try survivesReading { epoch = try set.files.reader(of: draft.item).epoch }
        if let epoch, keys.readsAreSeen { _ = try keys.contentKey(of: draft.item, epoch: epoch) }
        return epoch
    }

    private func commit(_ drafts: [(draft: Draft, epoch: UInt32)]) throws {
        var (staged, listed): ([SetEntry], [ListedRecord]) = ([], [])
        var places: Set<ItemID> = []
        do {
            // Of two drafts for one place, the later counts.
            for (draft, epoch) in drafts.reversed()
            where places.insert(ItemID(recordOf: draft.item.high, kind: draft.kind, rank: 0)).inserted {
                let id = try nextID(for: draft)
                staged.append(
                    try items.stage(SealedRecord(draft.payload, id: id, item: draft.item, epoch: epoch, keys: keys)))
                if !draft.kind.isDerived {
                    listed.append(ListedRecord(id: id, item: draft.item, payload: draft.payload))
                }
            }
            try set.commitRecords(staged, listed: listed)
        } catch {
            for entry in staged { items.discardStaged(entry.id) }
            throw error
        }
    }

    /// A record whose counter cannot rise is removed like an item, so that nobody has the last word for good.
    private func nextID(for draft: Draft) throws -> ItemID {
        let held = items.look { $0.heldRecord(draft.kind, of: draft.item) }
        if let held, held.record?.counter == .max { try set.remove([held], announcing: true) }
        let counter = max((held?.record?.counter ?? 0) &+ 1, 1)
        return ItemID(recordOf: draft.item, kind: draft.kind, counter: counter, by: set.side)
    }
}
