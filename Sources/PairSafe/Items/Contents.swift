import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// An open safe's set. Every change goes to the disk, the catalog and the partner, in that order and as one step.
final class ItemSet: Sendable {
    let items: ItemStore
    let catalog: Catalog
    let log: Logbook
    let keys: OpenKeys
    let side: Side
    private let connection: Connection
    let changing: Monitor<Void>
    /// Its lock keeps two threads from drawing the same counter for a record. It is taken before `changing`.
    let writing: Monitor<Void>
    /// Its lock is held from reading how items are arranged until the change is written. It is taken first of all.
    let arranging: Monitor<Void>
    let partnerChanges: Monitor<PartnerChanges>
    /// The new versions of notes that our person has saved during this opening.
    let ownEditions: Monitor<Set<ItemID>>
    let derivedRevision: Monitor<Int>
    /// How many items and records have come since the index was written.
    let unindexed: Monitor<Int>
    let sharing: Monitor<Sharing>
    let person: any BlockingPerson

    init(items: ItemStore, keys: OpenKeys, side: Side, conversation: Conversation) throws {
        let scheduler = conversation.call.scheduler
        self.items = items
        self.keys = keys
        self.side = side
        connection = conversation.connection
        catalog = Catalog(side: side, on: scheduler)
        log = Logbook(items: items, keys: keys, side: side, on: scheduler)
        changing = Monitor((), on: scheduler)
        writing = Monitor((), on: scheduler)
        arranging = Monitor((), on: scheduler)
        partnerChanges = Monitor(PartnerChanges(), on: scheduler)
        ownEditions = Monitor([], on: scheduler)
        derivedRevision = Monitor(0, on: scheduler)
        unindexed = Monitor(0, on: scheduler)
        sharing = Monitor(Sharing(), on: scheduler)
        person = conversation.call.person
        do {
            try StraySweep(contents: self).run(around: load)
            if keys.isStrict { try? log.catchUp(on: catalog.listings(of: items.look { $0.ids(.held) })) }
        } catch  where connection.end != nil {
            // The safe did open, and has locked already. The visit reports that.
        }
    }

    func reader(of id: ItemID) throws -> ItemReader { try ItemReader(id, file: items.open(id), keys: keys) }

    func reader(of item: Item) throws -> ItemReader {
        guard let id = ItemID(hex: item.id), items.look({ $0.standing(of: id) }) != .removed else {
            throw PairSafeError(.failed, "removed", "\(readable(item.name)) has been removed.")
        }
        return try reader(of: id)
    }

    func stagedReader(of id: ItemID) throws -> ItemReader { try ItemReader(id, file: items.openStaged(id), keys: keys) }

    /// Every item that this machine adds passes here, so this is where the safe's capacity is kept.
    func commitAdded(_ added: [(entry: SetEntry, listing: ItemMetadata)], replacing: Int = 0) throws {
        try items.flushStaged(added.map(\.entry))
        try changing.withLock { _ in
            do {
                try items.checkCount(adding: added.count, replacing: replacing)
            } catch {
                for (entry, _) in added { items.discardStaged(entry.id) }
                throw error
            }
            let entries = try items.commitFlushed(added.map(\.entry))
            let kept = Set(entries.map(\.id))
            for (entry, listing) in added where kept.contains(entry.id) { catalog.insert(entry.id, listing) }
            try? keys.withRing { $0.release(added.map(\.entry.id)) }
            log.note(.added, by: .you, catalog.named(entries.map(\.id)))
            sharing.withLock { $0.noteLacked(entries) }
            unindexed.withLock { $0 += entries.count }
            announce(entries)
            listRecords(arrivingWith: entries.map(\.id))
            if let lost = added.first(where: { !kept.contains($0.entry.id) }) {
                throw PairSafeError(
                    .failed, "removed",
                    "The partner's machine removed \(readable(lost.listing.name)) while it was being added. Add it again."
                )
            }
        }
    }

    /// Announcing an item back is what tells its sender that it is durable here.
    func commitArrivals(_ staged: [SetEntry]) throws -> [SetEntry] {
        let staged = try RecordGate(contents: self).admit(staged)
        try items.flushStaged(staged)
        return try changing.withLock { _ in
            let fresh = items.look { index in staged.map(\.id).filter { index.standing(of: $0) == .noted } }
            let hidden = catalog.look(\.replaced)
            RecordGate(contents: self).tellOfOverruledChanges(by: staged)
            // After a lock nobody is told what a record changes, so it stays staged for the next opening.
            let isOpen = (try? keys.checkOpen()) != nil
            let entries = try items.commitFlushed(staged.filter { isOpen || !$0.id.isRecord })
            let ids = entries.map(\.id)
            for id in ids where !id.isRecord && (try? list(id)) == nil { catalog.insert(id, nil) }
            log.note(.added, by: .partner, catalog.named(fresh))
            listRecords(arrivingWith: ids)
            catalog.look { catalog in
                partnerChanges.withLock { $0.note(arrivals: fresh, in: catalog, replacedBefore: hidden) }
            }
            unindexed.withLock { $0 += entries.count { !$0.id.isDerivedRecord } }
            announce(entries)
            return entries
        }
    }

    func remove(_ ids: [ItemID], announcing: Bool) throws { try remove(announcing: announcing) { ids } }

    /// No change comes between `choose` and the removal of what it returns.
    func remove(announcing: Bool, by actor: LogEntry.Actor? = nil, choose: () throws -> [ItemID]) throws {
        try changing.withLock { _ in
            let ids = try choose()
            let records = items.look { index in ids.filter { $0.isRecord && index.standing(of: $0) == .held } }
            let removals = try items.remove(ids)
            log.note(.removed, by: actor ?? (announcing ? .you : .partner), catalog.currentlyNamed(removals.map(\.id)))
            catalog.remove(removals.map(\.id).filter { !$0.isRecord })
            catalog.forget(records: records)
            sharing.withLock { $0.noteSettled(removals) }
            if announcing { announce(removals) }
        }
    }

    /// Deletes damaged files on this machine alone. A later comparison fetches them, should the partner have them.
    func giveUp(_ ids: [ItemID]) throws {
        try changing.withLock { _ in
            catalog.forget(
                records: items.look { index in ids.filter { $0.isRecord && index.standing(of: $0) == .held } })
            catalog.forget(items: ids.filter { !$0.isRecord })
            try items.forget(ids)
        }
    }

    /// A partner who put an item under one of our next IDs could read it, and so learn the key of what we add there.
    func refuseReserved(_ entries: [SetEntry]) throws {
        let isClash = try? keys.withRing { ring in entries.contains { ring.reserved.contains($0.id) } }
        guard isClash != true else { throw ProtocolError.outOfTurn }
    }

    /// No change is half announced while `body` runs.
    func withAnnouncedFingerprint(_ body: (Fingerprint) -> Void) {
        changing.withLock { _ in body(items.look(\.fingerprint)) }
    }

    /// Returns false if the item is damaged.
    @discardableResult
    func list(_ id: ItemID) throws -> Bool {
        var listing: ItemMetadata?
        _ = try survivesReading { listing = try reader(of: id).listing }
        catalog.insert(id, listing)
        return listing != nil
    }

    func announce(_ entries: [SetEntry]) {
        for piece in entries.pieces(of: SetEntry.mostPerMessage) { connection.send(.entries(piece)) }
    }
}
