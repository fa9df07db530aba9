import PairSafe
import PairSafeSystem

/// Follows the items and the partner off the screen's thread, since listing a large safe takes long.
final class SafeWatcher: Sendable {
    private struct State {
        var changedItems: [Item]?
        var presence: String
        var isStopped: Bool = false
    }

    private static let interval: Duration = .milliseconds(250)

    private let state: Monitor<State>

    /// `revision` is the one that the caller has seen.
    init(safe: OpenSafe, revision: Int, bell: WakeUpPipe, choose: @escaping @Sendable ([Item]) -> [Item]) {
        let scheduler = SystemScheduler()
        state = Monitor(State(presence: Self.presence(in: safe)), on: scheduler)
        scheduler.spawn("watching") { [state] in
            var seen = revision
            while state.wait(until: scheduler.now + Self.interval, { $0.isStopped ? () : nil }) == nil {
                let (revision, presence) = (safe.revision, Self.presence(in: safe))
                let items = revision == seen ? nil : (try? safe.items()).map(choose)
                seen = revision
                let hasNews = state.withLock { state in
                    defer { (state.changedItems, state.presence) = (items ?? state.changedItems, presence) }
                    return items != nil || presence != state.presence
                }
                if hasNews { bell.ring() }
            }
        }
    }

    deinit { state.update { $0.isStopped = true } }

    /// Unescaped.
    var presence: String { state.withLock { $0.presence } }

    func takeChangedItems() -> [Item]? { state.withLock { $0.changedItems.take() } }

    private static func presence(in safe: OpenSafe) -> String {
        guard let status = try? safe.status() else { return "" }
        let name = shortened(safe.partner, to: 16)
        let link = status.roundTrip > .milliseconds(500) ? "◐ \(name) is here, on a slow link" : "● \(name) is here"
        return link + (status.toReceive > 0 ? ", \(status.toReceive) to come" : "")
    }
}
