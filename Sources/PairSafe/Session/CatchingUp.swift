import PairSafeBase

/// The calls that wait until this machine knows all that the partner had changed when they began. For the thread that
/// reads the partner's messages.
struct CatchingUp {
    /// What is still not here once a call has caught up.
    struct Remainder {
        /// The first halves of the IDs of items that the partner has changed, where the change could not be stored.
        var unheard: Set<UInt64> = []
        var arrivingItems: Int = 0

        init(in fetcher: Fetcher) {
            for (id, failure) in fetcher.failed where id.isListedRecord {
                if failure.cause as? PairSafeError != .unreadableThere { unheard.insert(id.high) }
            }
            arrivingItems = fetcher.pending.count { !$0.isRecord } + fetcher.failed.keys.count { !$0.isRecord }
        }
    }

    private struct Waiter {
        let probe: Int
        /// Nil until the probe has been answered.
        var awaited: [ItemID]?
        let action: () -> Void
    }

    private var waiters: [Waiter] = []

    /// A probe of 0 waits only for the first comparison, and what that finds.
    mutating func add(behind probe: Int, _ action: @escaping () -> Void) {
        waiters.append(Waiter(probe: probe, action: action))
    }

    /// Those that need wait no longer, in order. Later changes do not hold them up.
    mutating func takeDue(in replicator: Replicator) -> [() -> Void] {
        guard !waiters.isEmpty, replicator.comparison.isFinished else { return [] }
        for index in waiters.indices where waiters[index].probe <= replicator.comparison.probesAnswered {
            var awaited = waiters[index].awaited.take() ?? Array(replicator.fetcher.urgent)
            while let last = awaited.last, !replicator.fetcher.urgent.contains(last) { awaited.removeLast() }
            waiters[index].awaited = awaited
        }
        let due = waiters.filter { $0.awaited?.isEmpty == true }
        waiters.removeAll { $0.awaited?.isEmpty == true }
        return due.map(\.action)
    }
}
