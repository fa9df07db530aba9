import PairSafeSystem

/// One call into the library: whom to ask, how long to wait, and when to stop.
package struct CallContext: Sendable {
    let person: any BlockingPerson
    let cancellation: Cancellation
    let rendezvous: Rendezvous
    let scheduler: any Scheduler

    package init(
        person: any BlockingPerson, cancellation: Cancellation, via rendezvous: Rendezvous, on scheduler: any Scheduler
    ) {
        self.person = person
        self.cancellation = cancellation
        self.scheduler = scheduler
        // Any longer, and adding it to the clock could overflow.
        self.rendezvous = Rendezvous(route: rendezvous.route, timeout: min(rendezvous.timeout, .seconds(1 << 32)))
    }

    func cancelled(by other: Cancellation) -> CallContext {
        CallContext(person: person, cancellation: other, via: rendezvous, on: scheduler)
    }

    /// When a wait for a person that starts now ends.
    var deadline: Duration { scheduler.now + rendezvous.timeout }

    func pause(until deadline: Duration) throws {
        _ = try Monitor((), on: scheduler).wait(until: deadline, unless: cancellation) { _ -> Void? in nil }
    }

    /// No answer in time is `undecided`.
    func ask(_ question: Question, until deadline: Duration? = nil) throws -> Answer {
        let signal = Monitor((), on: scheduler)
        let open = OpenQuestion(question, to: person) { signal.update { _ in } }
        defer { open.withdraw() }
        return try signal.wait(until: deadline ?? self.deadline, unless: cancellation) { _ in open.answer }
            ?? .undecided
    }
}

/// Runs blocking work on a thread of its own, and passes the task's cancellation on to it.
func blocking<Value: Sendable>(
    on scheduler: any Scheduler, _ work: @escaping @Sendable (Cancellation) throws -> Value
) async throws -> Value {
    let cancellation = Cancellation()
    return try await withTaskCancellationHandler {
        try await withCheckedThrowingContinuation { continuation in
            scheduler.spawn("call") {
                continuation.resume(with: Result { try explained { try work(cancellation) } })
            }
        }
    } onCancel: {
        cancellation.cancel()
    }
}
