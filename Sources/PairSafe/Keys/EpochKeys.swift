import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import Synchronization

/// The keys that both machines have while a safe is open, by epoch. Each use checks the deadline.
final class EpochKeys: Sendable {
    private struct State {
        /// By epoch. In a strict safe `key` opens only list sections, index and log.
        var keys: [(key: SafeKey, lists: ListsKey)] = []
        /// Our own, by epoch; none in a standard safe.
        var halves: [Half] = []
        var writingEpoch: UInt32
        var lockReason: LockReason?
    }

    private let safe: SafeID
    private let connection: Connection
    private let state: Mutex<State>

    /// `half` is given only if parts of it will be needed.
    init(safe: SafeID, key: SafeKey, half: Half?, epoch: Epoch, connection: Connection) throws {
        self.safe = safe
        self.connection = connection
        let keys = try key.unwrapEarlier(epoch.earlierKeys) + [key]
        let halves: [Half] = try half.map { try key.unwrapEarlier(epoch.earlierHalves) + [$0] } ?? []
        state = Mutex(
            State(keys: keys.map { ($0, $0.listsKey(of: safe)) }, halves: halves, writingEpoch: epoch.number))
    }

    var current: UInt32 { state.withLock { $0.writingEpoch } }

    func wipe(because reason: LockReason) {
        state.withLock { $0 = State(writingEpoch: $0.writingEpoch, lockReason: $0.lockReason ?? reason) }
    }

    /// Returns the epoch to write with.
    @discardableResult
    func checkOpen() throws -> UInt32 { try whileOpen { $0.writingEpoch } }

    /// Unlike `checkOpen` it does not ask the connection, and so never waits.
    func checkUnwiped() throws {
        if let reason = state.withLock({ $0.lockReason }) { throw PairSafeError.locked(reason) }
    }

    func indexKey() throws -> IndexKey { try keys(of: current).lists.indexKey }

    /// The one to write with comes first.
    func logKeys() throws -> [LogKey] {
        try whileOpen { Array($0.keys.prefix(Int($0.writingEpoch) + 1)) }.reversed().map(\.lists.logKey)
    }

    /// Nil in a standard safe, or for an epoch that we do not know.
    func part(of id: ItemID, epoch: UInt32) throws -> KeyPart? {
        try whileOpen { epoch < $0.halves.count ? $0.halves[Int(epoch)] : nil }?.part(
            for: .item, safe: safe, epoch: epoch, item: id)
    }

    /// Takes the next epoch's keys, for reading only: the partner may start to write with them before we do.
    func prepare(_ key: SafeKey, half: Half, partner: HalfPublicKeys) throws -> Epoch {
        try whileOpen { state in
            let epoch = Epoch(
                own: half.publicKeys(of: safe), partner: partner, key: key, earlier: state.keys.map(\.key),
                earlierHalves: state.halves)
            state.keys.append((key, key.listsKey(of: safe)))
            if !state.halves.isEmpty { state.halves.append(half) }
            return epoch
        }
    }

    func startWriting(with epoch: Epoch) { state.withLock { $0.writingEpoch = epoch.number } }

    func keys(of epoch: UInt32) throws -> (key: SafeKey, lists: ListsKey) {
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
