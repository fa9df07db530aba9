import PairSafe
import PairSafeSystem

/// Puts items in the trash, and remembers each step so that it can be taken back, the latest first.
package final class UndoableTrash: Sendable {
    private let safe: OpenSafe
    private let steps: Monitor<[[Item]]> = Monitor([], on: SystemScheduler())

    package init(of safe: OpenSafe) { self.safe = safe }

    /// How many items were put there and not taken back.
    package var count: Int { steps.withLock { $0.reduce(0) { $0 + $1.count } } }

    package func put(_ items: [Item]) async throws {
        guard !items.isEmpty else { return }
        try await safe.trash(items)
        steps.withLock { $0.append(items) }
    }

    /// Returns the items that came back, of which there is at least one.
    package func undo() async throws -> [Item] {
        guard let step = steps.withLock({ $0.last }) else {
            throw PairSafeError.usage("There is nothing to undo. \"trash\" at the prompt lists the whole trash.")
        }
        try await safe.catchUp()
        let trashed = Set(try safe.trashedItems().lazy.map(\.item.id))
        let items = step.filter { trashed.contains($0.id) }
        try await safe.restore(items)
        _ = steps.withLock { $0.popLast() }
        guard !items.isEmpty else {
            throw PairSafeError(.failed, .removed, "\(readable(step[0].name)) is no longer in the trash.")
        }
        return items
    }
}
