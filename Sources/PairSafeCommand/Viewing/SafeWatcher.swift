import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// Follows the items and the partner off the screen's thread, since listing a large safe takes long.
final class SafeWatcher: Sendable {
    private struct State {
        var changedItems: [Item]?
        var presence: String
        var isStopped: Bool = false
    }

    /// A busy safe is listed no more often than this.
    private static let pause: Duration = .milliseconds(250)

    private let state: Monitor<State>
    private let changes: ChangeStream
    /// Lists the items afresh. Blocks.
    let refresh: @Sendable () -> Void

    init(safe: OpenSafe, changes: ChangeStream, bell: WakeUpPipe, choose: @escaping @Sendable ([Item]) -> [Item]) {
        let scheduler = SystemScheduler()
        (self.changes, state) = (changes, Monitor(State(presence: Self.presence(in: safe)), on: scheduler))
        // One listing at a time, so that an older one never takes the place of a newer.
        let listing = Monitor((), on: scheduler)
        refresh = { [state] in
            listing.withLock { _ in
                guard let items = (try? safe.items()).map(choose) else { return }
                state.withLock { $0.changedItems = items }
            }
        }
        scheduler.spawn("watching") { [state, refresh] in
            while case let news = changes.next(), !news.contains(.locked), !state.withLock({ $0.isStopped }) {
                if news.contains(.items) { refresh() }
                let presence = Self.presence(in: safe)
                state.withLock { $0.presence = presence }
                bell.ring()
                scheduler.sleep(for: Self.pause)
            }
        }
    }

    deinit {
        state.withLock { $0.isStopped = true }
        changes.wake()
    }

    /// Unescaped.
    var presence: String { state.withLock { $0.presence } }

    func takeChangedItems() -> [Item]? { state.withLock { $0.changedItems.take() } }

    private static func presence(in safe: OpenSafe) -> String {
        let (name, arriving) = (shortened(safe.partner, to: 16), safe.arrivingItems)
        let link = safe.isLinkSlow ? "◐ \(name) is here, on a slow link" : "● \(name) is here"
        return link + (arriving > 0 ? ", \(arriving) to come" : "")
    }
}
