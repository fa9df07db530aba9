import PairSafeCrypto
import PairSafeStore
import Synchronization

/// The one place that every key of an open safe, and every new item ID, comes from. Each use checks the deadline.
final class OpenKeys: ItemKeys {
    private struct State {
        /// By epoch. Empty once wiped.
        var keys: [(key: SafeKey, lists: ListsKey)]
        var writingEpoch: UInt32
        var lockReason: LockReason?
    }

    private let safe: SafeID
    private let connection: Connection
    private let state: Mutex<State>

    init(safe: SafeID, key: SafeKey, epoch: Epoch, connection: Connection) throws {
        self.safe = safe
        self.connection = connection
        let keys = try key.unwrapEarlier(epoch.earlierKeys) + [key]
        state = Mutex(State(keys: keys.map { ($0, $0.listsKey(of: safe)) }, writingEpoch: epoch.number))
    }

    var epoch: UInt32 { state.withLock { $0.writingEpoch } }

    func wipe(because reason: LockReason) {
        state.withLock { state in
            state.keys = []
            state.lockReason = state.lockReason ?? reason
        }
    }

    func checkOpen() throws { try whileOpen { _ in } }

    func newItem() throws -> (id: ItemID, epoch: UInt32) { try whileOpen { (.random(), $0.writingEpoch) } }

    func listKey(of id: ItemID, epoch: UInt32) throws -> ListKey { try keys(of: epoch).lists.listKey(of: id) }

    func contentKey(of id: ItemID, epoch: UInt32) throws -> ContentKey { try keys(of: epoch).key.contentKey(of: id) }

    func indexKey() throws -> IndexKey { try keys(of: epoch).lists.indexKey }

    /// Takes the next epoch's key, for reading only: the partner may start to write with it before we do.
    func prepare(_ key: SafeKey, own: HalfPublicKeys, partner: HalfPublicKeys) throws -> Epoch {
        try whileOpen { state in
            let epoch = Epoch(own: own, partner: partner, key: key, earlier: state.keys.map(\.key))
            state.keys.append((key, key.listsKey(of: safe)))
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
