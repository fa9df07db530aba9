import Synchronization

/// Flushes of a whole file system, by callers who share one descriptor. Linux reports a lost write to that descriptor
/// once, whoever's file it was, so after one failure a success proves nothing. Each file still keeps its own error.
package final class SharedFlush: Sendable {
    private let hasFailed: Mutex<Bool> = Mutex(false)

    package init() {}

    /// False if the caller must flush each of its files instead.
    package func attempt(_ flush: () throws(SystemError) -> Void) throws(SystemError) -> Bool {
        try hasFailed.withLock { hasFailed throws(SystemError) in
            guard !hasFailed else { return false }
            do throws(SystemError) {
                try flush()
            } catch {
                hasFailed = true
                throw error
            }
            return true
        }
    }
}
