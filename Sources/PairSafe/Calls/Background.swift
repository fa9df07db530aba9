import PairSafeSystem

/// One piece of work on a thread of its own, so that its owner need not wait for a disk.
struct Background<Value: Sendable>: Sendable {
    private let outcome: Monitor<Result<Value, any Error>?>

    init(
        _ name: String, on scheduler: any Scheduler, work: @escaping @Sendable () throws -> Value,
        whenDone: @escaping @Sendable () -> Void = {}
    ) {
        outcome = Monitor(nil, on: scheduler)
        scheduler.spawn(name) { [outcome] in
            let result = Result(catching: work)
            outcome.update { $0 = result }
            whenDone()
        }
    }

    var isDone: Bool { outcome.withLock { $0 != nil } }

    func wait() throws -> Value { try outcome.wait { $0 }.get() }
}
