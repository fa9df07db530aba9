import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Sends the ciphertext that the other machine asks for, in order, on a thread of its own.
final class Supplier: Sendable {
    private struct State {
        var wants: Queue<Want> = Queue()
        var tally: Tally
        var sent: Int = 0
        var isStopped: Bool = false
    }

    private let items: ItemStore
    private let connection: Connection
    private let state: Monitor<State>
    private let noteActivity: @Sendable () -> Void

    init(
        items: ItemStore, conversation: Conversation, meter: ProgressMeter, noteActivity: @escaping @Sendable () -> Void
    ) {
        self.items = items
        self.noteActivity = noteActivity
        connection = conversation.connection
        state = Monitor(State(tally: Tally(.sending, on: meter)), on: conversation.call.scheduler)
        conversation.call.scheduler.spawn("supply") { self.run() }
    }

    /// Items that have been sent whole.
    var sent: Int { state.withLock { $0.sent } }

    func enqueue(_ wants: [Want]) throws {
        try state.update { state in
            guard state.wants.count + wants.count <= Want.mostOutstanding else { throw ProtocolError.oversize }
            for want in wants { state.wants.append(want) }
            let shown = wants.filter { !$0.id.isRecord }
            state.tally.items += shown.count
            state.tally.total = shown.reduce(state.tally.total) { min($0 + $1.range.count, .max / 2) }
        }
    }

    /// Drops what is still wanted. The piece being sent is the last.
    func stop() { state.update { $0.isStopped = true } }

    private func run() {
        while let want = nextWant() {
            do {
                try send(want)
            } catch {
                connection.send(.lacking(want.id))
            }
        }
        state.withLock { $0.tally.finish() }
    }

    private func nextWant() -> Want? {
        state.wait { state -> Want?? in
            if state.isStopped { return .some(nil) }
            if let want = state.wants.popFirst() { return want }
            if state.tally.items > 0 { state.tally.finish() }
            return nil
        }
    }

    private func send(_ want: Want) throws {
        func checkStillHeld() throws {
            guard items.look({ $0.standing(of: want.id) }) == .held else { throw StoreError.damaged(.item) }
        }
        try checkStillHeld()
        let file = try items.open(want.id)
        var rest = want.range
        while !rest.isEmpty {
            let count = min(try connection.roomForBulk(), rest.count)
            let bytes = try file.read(count, at: rest.lowerBound)
            try checkStillHeld()
            guard bytes.count == count else { throw StoreError.damaged(.item) }
            rest = rest.dropFirst(count)
            let isStopped = state.withLock { state in
                if want.id.isRecord { return state.isStopped }
                state.tally.advance(by: count)
                if rest.isEmpty { state.sent += 1 }
                return state.isStopped
            }
            if isStopped { return }
            connection.send(.piece(want.id, bytes[...]))
            if !want.id.isRecord { noteActivity() }
        }
    }
}
