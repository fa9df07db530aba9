import PairSafeCrypto
import PairSafeProtocol
import Synchronization

/// Gets the partner's wrapped parts: one for each item, and nil where that is refused.
protocol PartSupplier: Sendable {
    func parts(forNew ids: [ItemID], asking request: PartRequest, during call: CallContext) throws -> [[UInt8]?]
    /// Without a call, only the lock ends the wait.
    func parts(for reads: [PartRequest.Read], batch: Int, during call: CallContext?) throws -> [[UInt8]?]
    func noteRead(_ ids: [ItemID])
}

/// The halves never leave their machines. Each item's key is joined from our part and the partner's.
final class StrictKeys: KeySource {
    private struct State {
        var ring: ItemKeyRing = ItemKeyRing()
        var supplier: (any PartSupplier)?
    }

    let epochs: EpochKeys
    let readsAreSeen: Bool = true
    /// With the ciphertext of an item that never comes to exist, the partner could announce its ID as their own and be
    /// given its part.
    let allowsForwarding: Bool = false
    private let session: Session
    private let state: Mutex<State> = Mutex(State())

    init(epochs: EpochKeys, session: Session) { (self.epochs, self.session) = (epochs, session) }

    func connect(to supplier: any PartSupplier) { try? whileOpen { $0.supplier = supplier } }

    func wipe(because reason: LockReason) {
        epochs.wipe(because: reason)
        state.withLock { $0 = State() }
    }

    func newItem() throws -> (id: ItemID, epoch: UInt32) {
        let epoch = epochs.current
        guard let id = try whileOpen({ $0.ring.takeUnused(in: epoch) }) else {
            throw PairSafeError(.failed, "rekeyed", "The safe was rekeyed at that very moment. Add it again.")
        }
        return (id, epoch)
    }

    func contentKey(of id: ItemID, epoch: UInt32) throws -> ContentKey {
        _ = try epochs.keys(of: epoch)
        if let kept = try whileOpen({ $0.ring.key(of: id) }) { return kept }
        try fetchKeys([PartRequest.Read(id: id, epoch: epoch)], batch: 1, during: nil)
        guard let fetched = try whileOpen({ $0.ring.key(of: id) }) else {
            throw PairSafeError(
                .failed, .noPart,
                "The partner's machine gave no key for this item. It has to hold the item too: run \"sync\" first.")
        }
        return fetched
    }

    func prepareAdding(_ count: Int, during call: CallContext) throws {
        // A rekey while we wait makes the keys that come useless, hence the loop.
        while case let epoch = epochs.current, try whileOpen({ $0.ring.unusedCount(in: epoch) }) == 0 {
            let counters = try whileOpen { $0.ring.takeCounters(min(max(count, 1), PartRequest.mostParts)) }
            let ids = counters.map { session.newItemID(by: session.role, counter: $0) }
            try whileOpen { $0.ring.reserve(ids) }
            let wrapped = try whileOpen { $0.supplier }?.parts(
                forNew: ids, asking: .add(epoch: epoch, counters: counters), during: call)
            let joined = try join(wrapped ?? [], for: ids.map { PartRequest.Read(id: $0, epoch: epoch) })
            guard joined.count == ids.count else { throw ProtocolError.malformed }
            try whileOpen { $0.ring.stock(joined, epoch: epoch) }
        }
    }

    func noteAdded(_ ids: [ItemID]) { try? whileOpen { $0.ring.release(ids) } }

    /// A partner who put an item under one of our next IDs could read it, and so learn the key of what we add there.
    func refuseReserved(_ entries: [SetEntry]) throws {
        let isClash = try? whileOpen { state in entries.contains { state.ring.reserved.contains($0.id) } }
        guard isClash != true else { throw ProtocolError.outOfTurn }
    }

    func lacking(among ids: ArraySlice<ItemID>) throws -> [ItemID] {
        try whileOpen { state in ids.filter { state.ring.key(of: $0) == nil } }
    }

    func fetch(_ reads: [PartRequest.Read], batch: Int, during call: CallContext) throws {
        try fetchKeys(reads, batch: batch, during: call)
    }

    private func fetchKeys(_ reads: [PartRequest.Read], batch: Int, during call: CallContext?) throws {
        guard !reads.isEmpty, let supplier = try whileOpen({ $0.supplier }) else { return }
        let joined = try join(supplier.parts(for: reads, batch: batch, during: call), for: reads)
        try whileOpen { $0.ring.keep(joined) }
        supplier.noteRead(joined.map(\.id))
    }

    private func join(_ wrapped: [[UInt8]?], for items: [PartRequest.Read]) throws -> [(id: ItemID, key: ContentKey)] {
        guard wrapped.count == items.count else { throw ProtocolError.malformed }
        return try zip(items, wrapped).compactMap { item, wrapped in
            guard let wrapped else { return nil }
            let header = session.partHeader(item: item.id, by: session.role.other)
            let theirs: KeyPart? = try? session.carryKey.unwrap(wrapped, header: header)
            guard let own = try epochs.part(of: item.id, epoch: item.epoch), let theirs else { return nil }
            return (item.id, own.key(joining: theirs, for: .item, item: item.id))
        }
    }

    /// The second check catches a lock that came in between, so that nothing is kept after the wipe.
    private func whileOpen<Value: Sendable>(_ body: (inout State) -> Value) throws -> Value {
        try epochs.checkOpen()
        return try state.withLock { state in
            try epochs.checkUnwiped()
            return body(&state)
        }
    }
}
