import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Makes the thumbnails, dates and texts that are missing, for as long as the safe is open. It keeps out
/// of the way of other work, and is not activity.
final class BackgroundWork: Sendable {
    enum Duty: Sendable { case thumbnails, texts }

    private struct State {
        /// Nil until the thread has started.
        var duties: Set<Duty>?
        var decoder: ConfinedDecoder?
        var pauses: Int = 0
    }

    /// The set must have been still for this long, so that adding and receiving have the machine to themselves.
    private static let calm: Duration = .seconds(1)

    private let safe: OpenSafe
    private let index: TextIndex
    private let changes: ChangeStream
    private let scheduler: SystemScheduler = SystemScheduler()
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    init(safe: OpenSafe, index: TextIndex) {
        self.safe = safe
        self.index = index
        changes = ChangeStream(of: safe, following: [.items])
    }

    /// Adds duties. Even with none, the texts of removed items are dropped from memory.
    func start(_ duties: Set<Duty>) {
        let isFirst = state.withLock { state in
            // In a strict safe each of them is a read, and only the person decides what is read.
            defer { state.duties = safe.readsAreSeen ? [] : duties.union(state.duties ?? []) }
            return state.duties == nil
        }
        guard isFirst else { return changes.wake() }
        safe.whenLocked { [state] in state.withLock { $0.decoder }?.cancel() }
        scheduler.spawn("background") { self.run() }
    }

    /// Gives up the item in hand, so that the person's own work neither waits for it nor repeats it.
    func paused<Value>(_ work: () throws -> Value) rethrows -> Value {
        state.withLock { state in
            state.pauses += 1
            state.decoder?.cancel()
        }
        defer { state.withLock { $0.pauses -= 1 } }
        return try work()
    }

    private func run() {
        var (isStale, isIdle, items): (Bool, Bool, [Item]) = (true, false, [])
        var (backlog, unpictured): (Backlog?, [Item]) = (nil, [])
        // Items that need no thumbnail at this opening, failures included.
        var pictured: Set<String> = []
        while case let news = changes.next(until: isIdle ? nil : scheduler.now + Self.calm), !news.contains(.locked) {
            (isStale, isIdle) = (isStale || !news.isEmpty, false)
            guard news.isEmpty else { continue }
            if isStale, let current = try? safe.items() {
                (isStale, items, backlog) = (false, current, nil)
                unpictured = items.filter { !pictured.contains($0.id) }
                index.forgetAll(but: items)
            }
            let decoder = ConfinedDecoder(priority: .low, seconds: TextExtractor.childSeconds)
            let duties = state.withLock { state -> Set<Duty> in
                state.decoder = decoder
                if state.pauses > 0 { decoder.cancel() }
                return state.duties ?? []
            }
            let mayGoOn: @Sendable () -> Bool = { [changes] in changes.isEmpty && !decoder.isCancelled }
            if duties.contains(.texts), backlog == nil {
                backlog = Backlog(items.filter { mayGoOn() && isUnread($0) }, at: scheduler.now)
            }
            readTexts(.slight, from: &backlog, with: decoder, while: mayGoOn)
            if duties.contains(.thumbnails), !unpictured.isEmpty {
                pictured.formUnion(PictureWork(safe: safe, decoder: decoder).run(on: unpictured, while: mayGoOn))
                unpictured.removeAll { pictured.contains($0.id) }
            }
            readTexts(.document, from: &backlog, with: decoder, while: mayGoOn)
            readTexts(.picture, from: &backlog, with: decoder, while: mayGoOn)
            isIdle =
                (!duties.contains(.texts) || backlog?.isEmpty == true)
                && (!duties.contains(.thumbnails) || unpictured.isEmpty)
        }
    }

    private func isUnread(_ item: Item) -> Bool { !item.isDamaged && index.entry(for: item)?.isStale != false }

    /// If it is interrupted, the backlog is dropped, so that the item in hand is not forgotten.
    private func readTexts(
        _ effort: Backlog.Effort, from backlog: inout Backlog?, with decoder: ConfinedDecoder,
        while mayGoOn: () -> Bool
    ) {
        var reader = TextReader(safe: safe, index: index, decoder: decoder)
        let looks = LooksRecords(of: safe, decoder: decoder)
        while mayGoOn(), let item = backlog?.next(effort, at: scheduler.now, isUnread: isUnread) {
            atHalfPace {
                if effort == .picture { _ = try? looks.looks(of: item) }
                reader.read(item)
            }
        }
        reader.flush()
        looks.flush()
        if !mayGoOn() { backlog = nil }
    }

    /// Niceness counts for little where each session has a share of its own, so time is left free as well.
    private func atHalfPace(_ work: () -> Void) {
        let start = scheduler.now
        work()
        scheduler.sleep(for: min(scheduler.now - start, Self.calm))
    }
}
