/// State shared between threads, which they can wait on. The closures run under its lock and must not re-enter it.
package final class Monitor<State>: @unchecked Sendable {
    private var state: State
    private let scheduler: any Scheduler
    private let condition: any Condition

    package init(_ state: State, on scheduler: any Scheduler) {
        self.state = state
        self.scheduler = scheduler
        condition = scheduler.makeCondition()
    }

    /// Uses the state and wakes nobody: for reading, or for a change that no one waits for.
    package func withLock<Result, Failure>(_ body: (inout State) throws(Failure) -> Result) throws(Failure) -> Result {
        condition.lock()
        defer { condition.unlock() }
        return try body(&state)
    }

    /// Changes the state and wakes everyone who waits on it.
    @discardableResult
    package func update<Result, Failure>(_ body: (inout State) throws(Failure) -> Result) throws(Failure) -> Result {
        condition.lock()
        defer {
            condition.unlock()
            condition.broadcast()
        }
        return try body(&state)
    }

    /// Waits until `attempt` gives a value, or returns nil at the deadline. An attempt that succeeds wakes the others.
    package func wait<Result, Failure>(
        until deadline: Duration?, _ attempt: (inout State) throws(Failure) -> Result?
    ) throws(Failure) -> Result? {
        condition.lock()
        defer { condition.unlock() }
        while true {
            if let result = try attempt(&state) {
                condition.broadcast()
                return result
            }
            if let deadline, scheduler.now >= deadline { return nil }
            condition.wait(until: deadline)
        }
    }

    /// Waits for as long as it takes.
    package func wait<Result, Failure>(_ attempt: (inout State) throws(Failure) -> Result?) throws(Failure) -> Result {
        while true {
            if let result = try wait(until: nil, attempt) { return result }
        }
    }
}
