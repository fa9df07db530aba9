import PairSafe
import PairSafeSystem

/// Makes the thumbnails and texts that are missing, one child at a time, for as long as the safe is open. It keeps out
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
    /// The last of the partner's items are left to their machine, unless it has read none for this long.
    private static let patience: Duration = .seconds(15)
    private static let leftToPartner: Int = 16

    private let safe: OpenSafe
    private let index: TextIndex
    private let scheduler: SystemScheduler = SystemScheduler()
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    init(safe: OpenSafe, index: TextIndex) {
        self.safe = safe
        self.index = index
    }

    /// Adds duties. Even with none, the texts of removed items are dropped from memory.
    func start(_ duties: Set<Duty>) {
        let isFirst = state.withLock { state in
            // In a strict safe each of them is a read, and only the person decides what is read.
            defer { state.duties = safe.isStrict ? [] : duties.union(state.duties ?? []) }
            return state.duties == nil
        }
        guard isFirst else { return }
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
        var (listed, items): (Int?, [Item]) = (nil, [])
        var finished: Set<Duty> = []
        // Items that need no thumbnail at this opening, failures included.
        var pictured: Set<String> = []
        while safe.lockReason == nil {
            let revision = safe.revision
            scheduler.sleep(for: Self.calm)
            guard revision == safe.revision else { continue }
            if revision != listed, let current = try? safe.items() {
                (listed, items, finished) = (revision, current, [])
                index.forgetAll(but: items)
            }
            let decoder = ConfinedDecoder(priority: .low, seconds: TextExtractor.childSeconds)
            let duties = state.withLock { state -> Set<Duty> in
                state.decoder = decoder
                return state.pauses == 0 ? (state.duties ?? []).subtracting(finished) : []
            }
            let mayGoOn = { [safe] in safe.revision == revision && safe.lockReason == nil && !decoder.isCancelled }
            if duties.contains(.thumbnails) { makeThumbnails(items, done: &pictured, decoder, while: mayGoOn) }
            if duties.contains(.texts) { readTexts(items, decoder, while: mayGoOn) }
            if mayGoOn() { finished.formUnion(duties) }
        }
    }

    private func makeThumbnails(
        _ items: [Item], done: inout Set<String>, _ decoder: ConfinedDecoder, while mayGoOn: () -> Bool
    ) {
        let thumbnails = Thumbnails(of: safe, decoder: decoder)
        for item in items where !done.contains(item.id) {
            guard mayGoOn() else { return }
            atHalfPace { if !thumbnails.exists(for: item) { _ = try? thumbnails.make(for: item) } }
            if !decoder.isCancelled { done.insert(item.id) }
        }
    }

    private func readTexts(_ items: [Item], _ decoder: ConfinedDecoder, while mayGoOn: () -> Bool) {
        func isUnread(_ item: Item) -> Bool { !item.isDamaged && index.entry(for: item) == nil }
        var reader = TextReader(safe: safe, index: index, decoder: decoder)
        let looks = LooksRecords(of: safe, decoder: decoder)
        func flush() {
            reader.flush()
            looks.flush()
        }
        defer { flush() }
        var rest = TextReader.inOrderOfWork(items.filter { mayGoOn() && isUnread($0) })[...]
        var partnerLastRead = scheduler.now
        while mayGoOn(), let item = rest.first {
            // The partner works from the other end.
            while let last = rest.last, !isUnread(last) {
                rest.removeLast()
                partnerLastRead = scheduler.now
            }
            if !item.isMine, rest.count <= Self.leftToPartner, scheduler.now < partnerLastRead + Self.patience {
                flush()
                scheduler.sleep(for: Self.calm)
            } else if let item = rest.popFirst(), isUnread(item) {
                atHalfPace {
                    _ = try? looks.looks(of: item)
                    reader.read(item)
                }
            }
        }
    }

    /// Niceness counts for little where each session has a share of its own, so time is left free as well.
    private func atHalfPace(_ work: () -> Void) {
        let start = scheduler.now
        work()
        scheduler.sleep(for: min(scheduler.now - start, Self.calm))
    }
}
