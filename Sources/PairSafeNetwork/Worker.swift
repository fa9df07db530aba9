import PairSafeSystem

/// A thread that reports to a caller until it is stopped.
final class Worker: NetworkActivity {
    private struct State {
        var isStopped: Bool = false
        var isReporting: Bool = false
        var isFinished: Bool = false
    }

    /// A thread that is stuck, as in a call to a frozen daemon, is left to clean up by itself.
    private static let longestCleanUp: Duration = .seconds(1)

    private let scheduler: SystemScheduler = SystemScheduler()
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())
    private let wake: @Sendable () -> Void

    /// Starts `body`. `wake` must interrupt whatever it waits for.
    init(_ name: String, wake: @escaping @Sendable () -> Void = {}, body: @escaping @Sendable (Worker) -> Void) {
        self.wake = wake
        scheduler.spawn(name) {
            body(self)
            self.state.update { $0.isFinished = true }
        }
    }

    var isStopped: Bool { state.withLock { $0.isStopped } }

    /// Runs `callback` unless stopped. For the worker's own thread.
    func report(_ callback: () -> Void) {
        let mayReport = state.withLock { state in
            state.isReporting = !state.isStopped
            return state.isReporting
        }
        guard mayReport else { return }
        callback()
        state.update { $0.isReporting = false }
    }

    /// Sleeps, but not past a stop.
    func pause(for duration: Duration) {
        _ = state.wait(until: scheduler.now + duration) { $0.isStopped ? true : nil }
    }

    func finishes(within timeout: Duration) -> Bool {
        state.wait(until: scheduler.now + timeout) { $0.isFinished ? true : nil } != nil
    }

    /// Ends the reports, without waiting for the thread to clean up.
    func abandon() {
        state.update { $0.isStopped = true }
        wake()
        _ = state.wait { $0.isReporting ? nil : true }
    }

    func stop() {
        abandon()
        _ = finishes(within: Self.longestCleanUp)
    }
}
