import Glibc
import PairSafe
import PairSafeSystem

/// Writes on a thread of its own, in order, so that a slow reader never holds up a heartbeat.
final class OutputQueue: Sendable {
    private enum Entry {
        case bytes([UInt8], BorrowedStream)
        case mark(Reply<Void>)
    }

    private struct State {
        var entries: [Entry] = []
        var failure: SystemError?
    }

    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    init() {
        SystemScheduler().spawn("output") { [self] in
            while true { writeNextEntries() }
        }
    }

    /// Why results were lost, if any were. A reader that has left, as `head` does, has lost nothing it wanted.
    var failure: SystemError? { state.withLock { $0.failure } }

    func write(_ bytes: [UInt8], to stream: BorrowedStream) {
        if !bytes.isEmpty { state.update { $0.entries.append(.bytes(bytes, stream)) } }
    }

    /// Returns once everything so far is written.
    func flush() async {
        let written = Reply<Void>()
        state.update { $0.entries.append(.mark(written)) }
        await written.value()
    }

    private func writeNextEntries() {
        let entries: [Entry] = state.wait { state in
            defer { state.entries = [] }
            return state.entries.isEmpty ? nil : state.entries
        }
        for entry in entries {
            switch entry {
            case .mark(let written):
                written.give(())
            case .bytes(let bytes, let stream):
                do {
                    try bytes.withUnsafeBytes { try stream.write($0) }
                } catch let error as SystemError where stream == .output && error.code != EPIPE {
                    state.withLock { $0.failure = error }
                } catch {
                    continue
                }
            }
        }
    }
}
