import PairSafe
import PairSafeSystem

/// Work that a scene has started off the screen's thread. The bell rings when it is done, and letting go cancels it.
final class Errand<Value: Sendable> {
    private let slot: Monitor<Result<Value, PairSafeError>?> = Monitor(nil, on: SystemScheduler())
    private let task: Task<Void, Never>

    init(bell: WakeUpPipe, _ work: @escaping @Sendable () async throws -> Value) {
        task = Task { [slot] in
            let result: Result<Value, PairSafeError>
            do { result = .success(try await work()) } catch { result = .failure(.describing(error)) }
            slot.withLock { $0 = result }
            bell.ring()
        }
    }

    deinit { task.cancel() }

    var result: Result<Value, PairSafeError>? { slot.withLock { $0 } }
}
