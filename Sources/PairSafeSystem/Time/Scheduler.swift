/// Time and threads. Everything that waits does so through one of these, so tests can run on a made-up clock.
package protocol Scheduler: Sendable {
    /// Time since an arbitrary start. It counts suspended time and ignores the date.
    var now: Duration { get }

    /// Seconds since 1970, for showing to people. It decides nothing.
    var date: Int64 { get }

    func spawn(_ name: String, _ body: @escaping @Sendable () -> Void)
    func makeCondition() -> any Condition
}

/// A lock with one condition variable.
package protocol Condition: AnyObject, Sendable {
    func lock()
    func unlock()

    /// Gives up the lock until a broadcast or the deadline. May return early.
    func wait(until deadline: Duration?)
    func broadcast()
}

extension Scheduler {
    package func sleep(for duration: Duration) {
        _ = Monitor((), on: self).wait(until: now + duration) { _ -> Void? in nil }
    }
}
