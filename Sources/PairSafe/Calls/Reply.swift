import PairSafeSystem

/// A value that a thread gives once and tasks wait for. The first value given stands.
package final class Reply<Value: Sendable>: Sendable {
    private struct State {
        var value: Value?
        var waiters: [Int: CheckedContinuation<Value?, Never>] = [:]
        var tickets: Int = 0
    }

    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    package init() {}

    package var isGiven: Bool { state.withLock { $0.value != nil } }

    package func give(_ value: Value) {
        let waiters: [CheckedContinuation<Value?, Never>] = state.withLock { state in
            guard state.value == nil else { return [] }
            defer { state.waiters = [:] }
            state.value = value
            return Array(state.waiters.values)
        }
        for waiter in waiters { waiter.resume(returning: value) }
    }

    /// Nil if the task is cancelled first.
    @discardableResult
    package func value() async -> Value? {
        let ticket = state.withLock { state in
            state.tickets += 1
            return state.tickets
        }
        return await withTaskCancellationHandler {
            await withCheckedContinuation { waiter in
                let (waits, value) = state.withLock { state in
                    let waits = state.value == nil && !Task.isCancelled
                    if waits { state.waiters[ticket] = waiter }
                    return (waits, state.value)
                }
                if !waits { waiter.resume(returning: value) }
            }
        } onCancel: {
            state.withLock { $0.waiters.removeValue(forKey: ticket) }?.resume(returning: nil)
        }
    }
}

/// Runs a blocking call off the cooperative pool. Cancelling stops the wait, not the call.
package func onOwnThread<Value: Sendable>(_ body: @escaping @Sendable () throws -> Value) async throws -> Value {
    let reply = Reply<Result<Value, any Error>>()
    SystemScheduler().spawn("blocking") { reply.give(Result(catching: body)) }
    guard let result = await reply.value() else { throw PairSafeError.interrupted }
    return try result.get()
}
