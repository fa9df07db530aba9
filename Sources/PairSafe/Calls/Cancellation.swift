import PairSafeSystem
import Synchronization

/// Tells blocking work to stop, and wakes it if it is waiting.
package final class Cancellation: Sendable {
    private struct State {
        var isCancelled: Bool = false
        var handlers: [(number: Int, run: @Sendable () -> Void)] = []
        var lastNumber: Int = 0
    }

    private let state: Mutex<State> = Mutex(State())

    package init() {}

    package var isCancelled: Bool { state.withLock { $0.isCancelled } }

    package func cancel() {
        let handlers = state.withLock { state in
            state.isCancelled = true
            defer { state.handlers = [] }
            return state.handlers
        }
        for handler in handlers { handler.run() }
    }

    func check() throws(PairSafeError) {
        if isCancelled { throw .cancelled }
    }

    /// Calls `handler` if cancelled before or during `body`.
    func during<Result>(_ body: () throws -> Result, onCancel handler: @escaping @Sendable () -> Void) rethrows
        -> Result
    {
        let number = whenCancelled(handler)
        defer { forget(number) }
        return try body()
    }

    /// Calls `handler` once, at the cancellation or now. Returns a number for `forget`.
    @discardableResult
    func whenCancelled(_ handler: @escaping @Sendable () -> Void) -> Int {
        let (number, isCancelled) = state.withLock { state in
            state.lastNumber += 1
            if !state.isCancelled { state.handlers.append((state.lastNumber, handler)) }
            return (state.lastNumber, state.isCancelled)
        }
        if isCancelled { handler() }
        return number
    }

    func forget(_ number: Int) { state.withLock { $0.handlers.removeAll { $0.number == number } } }
}

extension Monitor {
    /// Like `wait(until:_:)`, but throws once cancelled.
    func wait<Result>(
        until deadline: Duration?, unless cancellation: Cancellation, _ attempt: (inout State) throws -> Result?
    ) throws -> Result? {
        try cancellation.during {
            try wait(until: deadline) { state in
                try cancellation.check()
                return try attempt(&state)
            }
        } onCancel: {
            self.update { _ in }
        }
    }
}
