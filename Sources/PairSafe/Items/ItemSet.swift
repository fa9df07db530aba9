import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// An open safe's set. Every change goes to the disk, the catalog and the partner, in that order and as one step.
/// Its store and its locks stay in this folder: others get views that read, and helpers that do one job.
final class ItemSet: Sendable {
    typealias Staged = (entry: SetEntry, listing: ItemMetadata)

    let keys: any KeySource
    let log: Logbook
    let sharing: Sharing
    let side: Side
    let partner: String
    let person: any BlockingPerson
    private let store: ItemStore
    private let cataloguer: Cataloguer
    private let indexKeeper: IndexKeeper
    private let connection: Connection
    /// These three locks are taken in this order. The first is held from reading how items are arranged until the
    /// change is written, and the second keeps two threads from drawing the same counter for a record.
    private let arranging: Monitor<Void>
    private let writing: Monitor<Void>
    private let changing: Monitor<Void>
    /// Orders the uses of the import memory's file, and comes after those three.
    private let remembering: Monitor<Void>
    /// The new versions of notes that our person has saved during this opening.
    private let ownEditions: Monitor<Set<ItemID>>
    /// Items that the partner has seen early, and that are not yet part of the safe.
    private let forwarded: Monitor<Set<ItemID>>
    private let addedBeforeCut: Monitor<Set<ItemID>>

    var catalog: Catalog { cataloguer.catalog }
    var partnerChanges: PartnerChanges { cataloguer.partnerChanges }
    var files: ItemFiles { ItemFiles(store, keys: keys) }
    var records: RecordKeeper { RecordKeeper(of: self, store: store, writing: writing) }
    var editions: Editions { Editions(of: self, own: ownEditions) }
    var unseenRemovals: UnseenRemovals { UnseenRemovals(of: self, withheld: WithheldItems(of: store)) }
    var recoveredCopies: RecoveredCopies { RecoveredCopies(in: store, keys: keys) }
    var unfinishedAdds: UnfinishedAdds {
        UnfinishedAdds(of: self, plans: AddingPlans(of: store), arrived: addedBeforeCut)
    }
    var importMemory: ImportMemory { ImportMemory(of: self, store: store, writing: remembering) }
    var isIndexDue: Bool { indexKeeper.isDue }

    init(store: ItemStore, keys: any KeySource, safe: KnownSafe, partner: String, conversation: Conversation) throws {
        let (call, scheduler) = (conversation.call, conversation.call.scheduler)
        (self.store, self.keys, self.partner, side) = (store, keys, partner, safe.side)
        (connection, person, sharing) = (conversation.connection, call.person, Sharing(on: scheduler))
        log = Logbook(items: store, keys: keys.epochs, side: side, on: scheduler)
        cataloguer = Cataloguer(store: store, keys: keys, log: log, side: side, partner: partner, call: call)
        indexKeeper = IndexKeeper(of: store, cataloguer: cataloguer, keys: keys.epochs, on: scheduler)
        (arranging, writing, changing) = (
            Monitor((), on: scheduler), Monitor((), on: scheduler), Monitor((), on: scheduler)
        )
        (remembering, addedBeforeCut) = (Monitor((), on: scheduler), Monitor([], on: scheduler))
        (ownEditions, forwarded) = (Monitor([], on: scheduler), Monitor([], on: scheduler))
        do {
            try StraySweep(set: self, items: store, cataloguer: cataloguer).run(around: indexKeeper.load)
            if keys.readsAreSeen { try? log.catchUp(on: catalog.listings(of: store.look { $0.ids(.held) })) }
        } catch  where connection.end != nil {
            // The safe did open, and has locked already. The session reports that.
        }
        store.reportDamage(to: person, in: safe.name)
    }

    func look<Value>(_ body: (ItemIndex) -> Value) -> Value { store.look(body) }
    func refreshIndex() { indexKeeper.refresh(holding: changing) }
    func whileArranging<Value>(_ body: () throws -> Value) rethrows -> Value {
        try arranging.withLock { _ in try body() }
    }
    func noteForwarded(_ id: ItemID) { forwarded.withLock { _ = $0.insert(id) } }
    func makeRepairs() -> Repairs { Repairs(of: self, store: store) }

    func makeReplicator(in conversation: Conversation, meter: ProgressMeter, hooks: Replicator.Hooks) -> Replicator {
        Replicator(items: store, conversation: conversation, mode: .open, meter: meter, hooks: hooks)
    }

    func wipe() {
        cataloguer.change { $0.wipe() }
        log.wipe()
    }

    /// Every item that this machine adds passes here, so this is where the safe's capacity is kept.
    func commitAdded(_ added: [Staged], replacing: Int = 0) throws {
        try store.flushStaged(added.map(\.entry))
        try change {
            do {
                try store.checkCount(adding: added.count, replacing: replacing)
            } catch {
                for (entry, _) in added { store.discardStaged(entry.id) }
                throw error
            }
            let entries = try store.commitFlushed(added.map(\.entry))
            let kept = Set(entries.map(\.id))
            for (entry, listing) in added where kept.contains(entry.id) {
                cataloguer.change { $0.insert(entry.id, listing) }
            }
            keys.noteAdded(added.map(\.entry.id))
            log.note(.added, by: .you, catalog.named(entries.map(\.id)))
            offer(entries)
            cataloguer.listRecords(arrivingWith: entries.map(\.id))
            if let lost = added.first(where: { !kept.contains($0.entry.id) }) {
                throw PairSafeError(
                    .failed, .removed,
                    "The partner's machine removed \(readable(lost.listing.name)) while it was being added. Add it again."
                )
            }
        }
        forwarded.withLock { $0.subtract(added.lazy.map(\.entry.id)) }
    }

    /// For our own records, the latest first. `listed` is what those of them say that show in lists.
    func commitRecords(_ staged: [SetEntry], listed: [ListedRecord]) throws {
        try store.flushStaged(staged)
        try change {
            let entries = try store.commitFlushed(staged.reversed())
            cataloguer.listOwn(listed)
            offer(entries)
            let isOneLost = store.look { index in
                staged.contains {
                    index.itemRows[$0.id] != nil && (index.heldRecord(inPlaceOf: $0.id) ?? .none) < $0.id
                }
            }
            guard !isOneLost else {
                throw PairSafeError(
                    .failed, .removed, "The partner's machine removed a change before it was made. Try again.")
            }
        }
    }

    /// Announcing an item back is what tells its sender that it is durable here.
    func commitArrivals(_ staged: [SetEntry]) throws -> [SetEntry] {
        let gate = RecordGate(set: self, store: store)
        let staged = try gate.admit(staged)
        try store.flushStaged(staged)
        return try change {
            let fresh = store.look { index in staged.map(\.id).filter { index.standing(of: $0) == .noted } }
            let hidden = catalog.look(\.replaced)
            gate.tellOfOverruledChanges(by: staged)
            // After a lock nobody is told what a record changes, so it stays staged for the next opening.
            let isOpen = (try? keys.checkOpen()) != nil
            let entries = try store.commitFlushed(staged.filter { isOpen || !$0.id.isRecord })
            let ids = entries.map(\.id)
            for id in ids where !id.isRecord && (try? cataloguer.list(id)) == nil {
                cataloguer.change { $0.insert(id, nil) }
            }
            log.note(.added, by: .partner, catalog.named(fresh))
            cataloguer.listRecords(arrivingWith: ids)
            partnerChanges.note(arrivals: fresh, replacedBefore: hidden)
            indexKeeper.noteGrowth(by: ids.count { !$0.isDerivedRecord })
            announce(entries)
            return entries
        }
    }

    func remove(_ ids: [ItemID], announcing: Bool) throws { try remove(announcing: announcing) { ids } }

    /// No change comes between `choose` and the removal of what it returns.
    func remove(announcing: Bool, by actor: LogEntry.Actor? = nil, choose: () throws -> [ItemID]) throws {
        try change {
            let ids = try choose()
            let records = heldRecords(among: ids)
            importMemory.noteRemoval(of: ids)
            let removals = try store.remove(ids)
            log.note(.removed, by: actor ?? (announcing ? .you : .partner), catalog.currentlyNamed(removals.map(\.id)))
            cataloguer.change { catalog in
                for removal in removals where !removal.id.isRecord { catalog.remove(removal.id) }
                for id in records { catalog.forget(record: id) }
            }
            sharing.noteSettled(removals)
            if announcing { announce(removals) }
            if removals.contains(where: { !$0.id.isRecord }) { connection.changes.post(.transit) }
        }
    }

    /// Deletes damaged files on this machine alone. A later comparison fetches them, should the partner have them.
    func giveUp(_ ids: [ItemID]) throws {
        try change {
            let records = heldRecords(among: ids)
            cataloguer.change { catalog in
                for id in records { catalog.forget(record: id) }
                for id in ids where !id.isRecord { catalog.forget(item: id) }
            }
            try store.forget(ids)
        }
    }

    /// What the partner sent under the ID of an item that we are adding would be staged in that item's place.
    func refuseOwnIDs(_ entries: [SetEntry]) throws {
        try keys.refuseReserved(entries)
        let clashes = forwarded.withLock { entries.map(\.id).filter($0.contains) }
        let isAnswer = store.look { index in clashes.allSatisfy { [.held, .removed].contains(index.standing(of: $0)) } }
        guard isAnswer else { throw ProtocolError.outOfTurn }
    }

    /// No change is half announced while `body` runs.
    func withAnnouncedFingerprint(_ body: (Fingerprint) -> Void) {
        changing.withLock { _ in body(store.look(\.fingerprint)) }
    }

    func announce(_ entries: [SetEntry]) {
        for piece in entries.pieces(of: SetEntry.mostPerMessage) { connection.send(.entries(piece)) }
    }

    private func offer(_ entries: [SetEntry]) {
        sharing.noteLacked(entries)
        indexKeeper.noteGrowth(by: entries.count { !$0.id.isDerivedRecord })
        announce(entries)
    }

    private func heldRecords(among ids: [ItemID]) -> [ItemID] {
        store.look { index in ids.filter { $0.isRecord && index.standing(of: $0) == .held } }
    }

    private func change<Value>(_ body: () throws -> Value) rethrows -> Value {
        try changing.withLock { _ in
            let before = catalog.revision
            defer { if catalog.revision != before { connection.changes.post(.items) } }
            return try body()
        }
    }
}
