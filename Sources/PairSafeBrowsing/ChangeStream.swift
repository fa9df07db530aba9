import PairSafe
import PairSafeSystem

/// What has changed in an open safe, for one follower. Changes gather until they are taken, so a slow follower sees
/// each kind once. From the lock on, every answer has `locked`.
package final class ChangeStream: Sendable {
    private let feed: ChangeFeed
    private let state: Monitor<(changes: Set<SafeChange>, isWoken: Bool)> = Monitor(([], false), on: SystemScheduler())

    /// Make it before the first look at the safe, so that no change falls between.
    package init(of safe: OpenSafe, following kinds: Set<SafeChange>) {
        feed = safe.changes
        feed.add(self) { [state] change in
            if change == .locked || kinds.contains(change) { state.update { $0.changes.insert(change) } }
        }
        if safe.lockReason != nil { state.update { $0.changes.insert(.locked) } }
    }

    deinit { feed.remove(self) }

    package var isEmpty: Bool { state.withLock { $0.changes.isEmpty } }

    /// Waits for a change. The answer is empty at the deadline, and after `wake`.
    package func next(until deadline: Duration? = nil) -> Set<SafeChange> {
        state.wait(until: deadline) { state in
            defer { state = (state.changes.intersection([.locked]), false) }
            return state.changes.isEmpty && !state.isWoken ? nil : state.changes
        } ?? []
    }

    package func wake() { state.update { $0.isWoken = true } }
}
