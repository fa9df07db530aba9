import PairSafeBase
import PairSafeSystem

/// What the partner is known to lack: of the items, and of the records that show in lists.
struct Sharing: Sendable {
    private struct State {
        var items: [ItemID: Int] = [:]
        var records: Set<ItemID> = []
        var untaken: [ItemID] = []
        /// Until the first comparison has ended: what the partner has announced, which its older answers do not show.
        var announced: Set<ItemID>? = []
    }

    private let state: Monitor<State>

    init(on scheduler: any Scheduler) { state = Monitor(State(), on: scheduler) }

    var isCompared: Bool { state.withLock { $0.announced == nil } }
    var itemCount: Int { state.withLock { $0.items.count } }

    func isLacked(_ id: ItemID) -> Bool {
        state.withLock { id.isRecord ? $0.records.contains(id) : $0.items[id] != nil }
    }

    func noteLacked(_ entries: [SetEntry]) {
        state.withLock { state in
            for entry in entries where !entry.isRemoval && state.announced?.contains(entry.id) != true {
                if entry.id.isListedRecord { state.records.insert(entry.id) }
                guard !entry.id.isRecord else { continue }
                state.items[entry.id] = entry.size
                state.untaken.append(entry.id)
            }
        }
    }

    /// The partner holds these, or one of the two has removed them.
    func noteSettled(_ entries: [SetEntry]) {
        state.withLock { state in
            for entry in entries {
                state.items[entry.id] = nil
                state.records.remove(entry.id)
                if state.announced?.count ?? .max < Limits.ledgerEntries { state.announced?.insert(entry.id) }
            }
            if state.items.isEmpty { state.untaken = [] }
        }
    }

    func endComparison() { state.withLock { $0.announced = nil } }

    /// The items that have come to be lacked since the last call, and still are.
    func takeOffered() -> [SetEntry] {
        state.withLock { state in
            defer { state.untaken = [] }
            return state.untaken.compactMap { id in state.items[id].map { SetEntry(id: id, size: $0) } }
        }
    }
}
