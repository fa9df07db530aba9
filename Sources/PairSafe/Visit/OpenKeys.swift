import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import Synchronization

/// The one place that every key of an open safe, and every new item ID, comes from. Each use checks the deadline.
/// The two kinds of safe differ only here: a strict one's item keys are joined from parts.
final class OpenKeys: ItemKeys {
    private struct State {
        /// By epoch. In a strict safe `key` opens only list sections, index and log.
        var keys: [(key: SafeKey, lists: ListsKey)] = []
        /// Our own, by epoch; none in a standard safe.
        var halves: [Half] = []
        var ring: ItemKeyRing = ItemKeyRing()
        /// Asks the partner for a key that nobody prepared.
        var fetch: (@Sendable (PartRequest.Read) throws -> Void)?
        var writingEpoch: UInt32
        var lockReason: LockReason?
    }

    let isStrict: Bool
    private let safe: SafeID
    private let connection: Connection
    private let state: Mutex<State>

    init(safe: KnownSafe, key: SafeKey, half: Half, epoch: Epoch, connection: Connection) throws {
        self.safe = safe.id
        self.connection = connection
        isStrict = safe.rules.kind == .strict
        let keys = try key.unwrapEarlier(epoch.earlierKeys) + [key]
        let halves: [Half] = isStrict ? try key.unwrapEarlier(epoch.earlierHalves) + [half] : []
        state = Mutex(
            State(keys: keys.map { ($0, $0.listsKey(of: safe.id)) }, halves: halves, writingEpoch: epoch.number))
    }

    var epoch: UInt32 { state.withLock { $0.writingEpoch } }

    func wipe(because reason: LockReason) {
        state.withLock { $0 = State(writingEpoch: $0.writingEpoch, lockReason: $0.lockReason ?? reason) }
    }

    func checkOpen() throws { try whileOpen { _ in } }

    func newItem() throws -> (id: ItemID, epoch: UInt32) {
        try whileOpen { state in
            guard let id = isStrict ? state.ring.takeUnused(in: state.writingEpoch) : .random() else {
                throw PairSafeError(.failed, "rekeyed", "The safe was rekeyed at that very moment. Add it again.")
            }
            return (id, state.writingEpoch)
        }
    }

    func listKey(of id: ItemID, epoch: UInt32) throws -> ListKey { try keys(of: epoch).lists.listKey(of: id) }

    func contentKey(of id: ItemID, epoch: UInt32) throws -> ContentKey {
        let key = try keys(of: epoch).key
        guard isStrict else { return key.contentKey(of: id) }
        if let kept = try withRing({ $0.key(of: id) }) { return kept }
        try whileOpen { $0.fetch }?(PartRequest.Read(id: id, epoch: epoch))
        guard let fetched = try withRing({ $0.key(of: id) }) else {
            throw PairSafeError(
                .failed, "no-part",
                "The partner's machine gave no key for this item. It has to hold the item too: run \"sync\" first.")
        }
        return fetched
    }

    func indexKey() throws -> IndexKey { try keys(of: epoch).lists.indexKey }

    /// The one to write with comes first.
    func logKeys() throws -> [LogKey] {
        try whileOpen { Array($0.keys.prefix(Int($0.writingEpoch) + 1)) }.reversed().map(\.lists.logKey)
    }

    /// Nil in a standard safe, or for an epoch that we do not know.
    func part(of id: ItemID, epoch: UInt32) throws -> KeyPart? {
        try whileOpen { epoch < $0.halves.count ? $0.halves[Int(epoch)] : nil }?.part(
            for: .item, safe: safe, epoch: epoch, item: id)
    }

    func withRing<Value: Sendable>(_ body: (inout ItemKeyRing) -> Value) throws -> Value {
        try whileOpen { body(&$0.ring) }
    }

    func fetchUnpreparedKeys(by fetch: @escaping @Sendable (PartRequest.Read) throws -> Void) {
        try? whileOpen { $0.fetch = fetch }
    }

    /// Takes the next epoch's keys, for reading only: the partner may start to write with them before we do.
    func prepare(_ key: SafeKey, half: Half, partner: HalfPublicKeys) throws -> Epoch {
        try whileOpen { state in
            let epoch = Epoch(
                own: half.publicKeys(of: safe), partner: partner, key: key, earlier: state.keys.map(\.key),
                earlierHalves: state.halves)
            state.keys.append((key, key.listsKey(of: safe)))
            if isStrict { state.halves.append(half) }
            return epoch
        }
    }

    func startWriting(with epoch: Epoch) { state.withLock { $0.writingEpoch = epoch.number } }

    private func keys(of epoch: UInt32) throws -> (key: SafeKey, lists: ListsKey) {
        try whileOpen { state in
            guard epoch < state.keys.count else { throw StoreError.damaged(.item) }
            return state.keys[Int(epoch)]
        }
    }

    private func whileOpen<Value: Sendable>(_ body: (inout State) throws -> Value) throws -> Value {
        let end = connection.end
        return try state.withLock { state in
            if let reason = state.lockReason ?? end?.lockReason { throw PairSafeError.locked(reason) }
            return try body(&state)
        }
    }
}

extension ConnectionEnd {
    var lockReason: LockReason {
        switch self {
        case .left: .you
        case .peerLeft: .partnerLeft
        case .silent: .partnerSilent
        case .dropped, .broken, .aborted: .connectionLost
        }
    }
}
