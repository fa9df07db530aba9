import PairSafeBase
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// Sends the ciphertext that the other machine asks for, in order, on a thread of its own.
final class Supplier: Sendable {
    private struct State {
        var wants: Queue<Want> = Queue()
        var progress: SendingProgress
        var sent: Int = 0
        var isStopped: Bool = false
    }

    /// After this long without a want, the other machine has given up on the rest.
    private static let lull: Duration = .seconds(3)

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
        state = Monitor(State(progress: SendingProgress(on: meter)), on: conversation.call.scheduler)
        conversation.call.scheduler.spawn("supply") { self.run() }
    }

    /// Items that have been sent whole.
    var sent: Int { state.withLock { $0.sent } }

    /// `expected` are items that the other machine lacks, and will ask for in time.
    func enqueue(_ wants: [Want], expecting expected: [SetEntry]) throws {
        let sizes = items.look { index in wants.map { index.row(of: $0.id)?.size ?? 0 } }
        try state.update { state in
            guard state.wants.count + wants.count <= Want.mostOutstanding else { throw ProtocolError.oversize }
            for (want, size) in zip(wants, sizes) {
                state.wants.append(want)
                state.progress.expect(want.id, bytes: max(size, want.range.upperBound) - want.range.lowerBound)
            }
            for entry in expected { state.progress.expect(entry.id, bytes: entry.size) }
        }
    }

    /// The other machine has these, or has removed them.
    func expectNoWants(for entries: [SetEntry]) { state.withLock { $0.progress.drop(entries.lazy.map(\.id)) } }

    /// Drops what is still wanted. The piece being sent is the last.
    func stop() { state.update { $0.isStopped = true } }

    private func run() {
        while let want = nextWant() {
            do {
                try send(want)
            } catch {
                state.withLock { $0.progress.drop([want.id]) }
                connection.send(.lacking(want.id))
            }
        }
        state.withLock { $0.progress.finish() }
    }

    private func nextWant() -> Want? {
        while true {
            let deadline = state.withLock { $0.progress.isUnderWay } ? connection.scheduler.now + Self.lull : nil
            let next = state.wait(until: deadline) { state -> Want?? in
                if state.isStopped { return .some(nil) }
                if let want = state.wants.popFirst() { return want }
                return nil
            }
            if let next { return next }
            state.withLock { $0.progress.finish() }
        }
    }

    private func send(_ want: Want) throws {
        func checkStillHeld() throws {
            guard items.look({ $0.standing(of: want.id) }) == .held else { throw StoreError.damaged(.item) }
        }
        try checkStillHeld()
        let file = try items.open(want.id)
        let size = max(items.look { $0.row(of: want.id)?.size ?? 0 }, want.range.upperBound)
        var rest = want.range
        while !rest.isEmpty {
            let count = min(try connection.roomForBulk(), rest.count)
            let bytes = try file.read(count, at: rest.lowerBound)
            try checkStillHeld()
            guard bytes.count == count else { throw StoreError.damaged(.item) }
            rest = rest.dropFirst(count)
            let isStopped = state.withLock { state in
                if want.id.isRecord { return state.isStopped }
                state.progress.advance(want.id, leaving: size - rest.lowerBound)
                if rest.lowerBound == size { state.sent += 1 }
                return state.isStopped
            }
            if isStopped { return }
            connection.send(.piece(want.id, bytes[...]))
            if !want.id.isRecord { noteActivity() }
        }
    }
}
