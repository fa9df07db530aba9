import PairSafeCrypto
import PairSafeStore

/// A record that is yet to be sealed.
struct Draft {
    let kind: RecordKind
    let item: ItemID
    let payload: [UInt8]
}

/// Writing and opening the records of an open safe.
extension ItemSet {
    private static let recordsPerFlush: Int = 4096

    /// Each draft supersedes the record of its item and kind. They are durable here on return.
    func write(_ drafts: [Draft]) throws {
        guard drafts.allSatisfy({ $0.payload.count <= SealedRecord.largestPayload }) else {
            throw PairSafeError(.failed, "limit", "The limit is 1 MiB a record.")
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
            guard record.item == item, try !keys.isStrict || record.epoch == reader(of: item).epoch else { return }
            payload = try record.payload(keys: keys)
        }
        return payload
    }

    /// Throws unless the record opens. One whose opening would be a read passes on its checksum.
    func authenticate(record id: ItemID, isStaged: Bool = false) throws {
        guard !(id.isDerivedRecord && keys.isStrict) else { return }
        _ = try items.record(id, isStaged: isStaged).payload(keys: keys)
    }

    /// Brings the catalog up to date with a record that is held. One that does not open says nothing, and gives false.
    @discardableResult
    func list(record id: ItemID) throws -> Bool {
        guard id.isListedRecord else {
            derivedRevision.withLock { $0 += 1 }
            return true
        }
        let isWhole = try survivesReading {
            let record = try items.record(id)
            list(ListedRecord(id: id, item: record.item, payload: try record.payload(keys: keys)))
        }
        if !isWhole { catalog.forget(records: [id]) }
        return isWhole
    }

    /// These are records, or items whose records may have come before them.
    func listRecords(arrivingWith ids: [ItemID]) {
        let records = items.look { index in Set(ids.flatMap { $0.isRecord ? [$0] : index.listedRecords(of: $0) }) }
            .sorted()
        logging(records, by: .partner) { for id in records { _ = try? list(record: id) } }
    }

    /// A record takes no memory until its item is here.
    func list(_ record: ListedRecord) {
        let row = items.look { $0.standing(of: record.item) == .held ? $0.row(of: record.id) : nil }
        guard let row, row.standing == .held else { return catalog.forget(records: [record.id]) }
        catalog.insert(record, arrived: row.date)
    }

    /// Nil if the item is gone, or its content key cannot be known.
    private func sealingEpoch(of draft: Draft) throws -> UInt32? {
        guard items.look({ $0.standing(of: draft.item) }) != .removed else { return nil }
        guard draft.kind.isDerived else { return keys.epoch }
        var epoch: UInt32?
        _ = try survivesReading { epoch = try reader(of: draft.item).epoch }
        if let epoch, keys.isStrict { _ = try keys.contentKey(of: draft.item, epoch: epoch) }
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
            try items.flushStaged(staged)
            try changing.withLock { _ in
                let entries = try items.commitFlushed(staged.reversed())
                logging(listed.reversed().map(\.id), by: .you) { for record in listed { list(record) } }
                if listed.count < staged.count { derivedRevision.withLock { $0 += 1 } }
                unindexed.withLock { $0 += listed.count }
                sharing.withLock { $0.noteLacked(entries) }
                announce(entries)
                let isOneLost = items.look { index in
                    staged.contains { entry in
                        let held = index.heldRecord(inPlaceOf: entry.id)
                        return index.itemRows[entry.id] != nil && (held ?? .none) < entry.id
                    }
                }
                guard !isOneLost else {
                    throw PairSafeError(
                        .failed, "removed", "The partner's machine removed a change before it was made. Try again.")
                }
            }
        } catch {
            for entry in staged { items.discardStaged(entry.id) }
            throw error
        }
    }

    /// A record whose counter cannot rise is removed like an item, so that nobody has the last word for good.
    private func nextID(for draft: Draft) throws -> ItemID {
        let held = items.look { $0.heldRecord(draft.kind, of: draft.item) }
        if let held, held.record?.counter == .max { try remove([held], announcing: true) }
        let counter = max((held?.record?.counter ?? 0) &+ 1, 1)
        return ItemID(recordOf: draft.item, kind: draft.kind, counter: counter, by: side)
    }
}
