import PairSafeSystem

/// The start of what a child writes for people. The rest is read and dropped, so that the child never waits.
package final class ChildOutput: Sendable {
    package static let limit: Int = 64 << 10

    /// Something that the child left running may hold the pipe open for ever.
    private static let patience: Duration = .milliseconds(200)

    private let state: Monitor<(bytes: [UInt8], hasEnded: Bool)> = Monitor(([], false), on: SystemScheduler())

    package init(reading pipe: File) {
        SystemScheduler().spawn("child's output") { [state] in
            while let more = BorrowedStream(pipe.descriptor).read() {
                state.withLock { $0.bytes += more.prefix(Self.limit - $0.bytes.count) }
            }
            state.update { $0.hasEnded = true }
        }
    }

    /// For use once the child has ended.
    package var bytes: [UInt8] {
        _ = state.wait(until: SystemScheduler().now + Self.patience) { $0.hasEnded ? () : nil }
        return state.withLock { $0.bytes }
    }

    package var lastLine: String? {
        bytes.split(separator: UInt8(ascii: "\n")).last.map { String(decoding: $0, as: UTF8.self) }
    }
}
