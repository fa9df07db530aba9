import PairSafeSystem

/// Lets some of the threads that share a state wait apart from the others, so that a change wakes only those whom it
/// concerns. An attempt takes the state's own lock; ring only after letting go of that.
struct Bell: Sendable {
    private let monitor: Monitor<Void>

    init(on scheduler: any Scheduler) { monitor = Monitor((), on: scheduler) }

    func ring() { monitor.update { _ in } }

    func wait<Result>(for attempt: () throws -> Result?) rethrows -> Result {
        try monitor.wait { _ in try attempt() }
    }

    /// Nil at the deadline.
    func wait<Result>(until deadline: Duration?, for attempt: () throws -> Result?) rethrows -> Result? {
        try monitor.wait(until: deadline) { _ in try attempt() }
    }

    func wait<Result>(until deadline: Duration?, unless cancellation: Cancellation, for attempt: () throws -> Result?)
        throws -> Result?
    {
        try monitor.wait(until: deadline, unless: cancellation) { _ in try attempt() }
    }
}
