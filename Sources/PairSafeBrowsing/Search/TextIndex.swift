import PairSafe
import PairSafeMedia
import PairSafeSystem

/// The texts of an open safe's items, in memory that the lock wipes.
final class TextIndex: Sendable {
    private struct State {
        var entries: [String: TextExtractor.Outcome] = [:]
        var bytes: Int = 0
        var isWiped: Bool = false
        /// `Languages.marks` of this machine, once that is known.
        var languages: UInt64?
    }

    /// Texts beyond this are read from their records at each search.
    private static let mostBytes: Int = 256 << 20

    private let safe: OpenSafe
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    init(of safe: OpenSafe) {
        self.safe = safe
        safe.whenLocked { [state] in state.withLock { $0 = State(isWiped: true) } }
    }

    /// Nil if the item is not yet read. In a strict safe, using its record is a read.
    func entry(for item: Item, usingRecord: Bool = true) -> TextExtractor.Outcome? {
        let known = state.withLock { $0.entries[item.id] }
        // The partner's machine may have succeeded where this one failed.
        guard known == nil || known?.failure != nil, usingRecord, let payload = safe.record(.text, of: item),
            let text = ItemText(record: payload)
        else { return known }
        var entry = TextExtractor.Outcome(text: text, isStale: isStale(text.stamp))
        if entry.isStale, let known { entry = .init(text: known.text ?? text, failure: known.failure) }
        keep(entry, for: item)
        return entry
    }

    private func isStale(_ stamp: TextStamp?) -> Bool {
        guard let stamp, stamp.edition >= TextStamp.ownEdition else { return true }
        guard stamp.languages != 0 else { return false }
        let own =
            state.withLock { $0.languages } ?? (try? TextRecogniser(decoder: ConfinedDecoder()))?.languages.marks ?? 0
        state.withLock { $0.languages = own }
        return own & ~stamp.languages != 0
    }

    func keep(_ entry: TextExtractor.Outcome, for item: Item) {
        state.withLock { state in
            let growth = (entry.text?.bytesInMemory ?? 0) - (state.entries[item.id]?.text?.bytesInMemory ?? 0)
            guard !state.isWiped, state.bytes + growth <= Self.mostBytes else { return }
            state.entries[item.id] = entry
            state.bytes += growth
        }
    }

    func forgetAll(but items: [Item]) {
        let ids = Set(items.lazy.map(\.id))
        state.withLock { state in
            state.entries = state.entries.filter { ids.contains($0.key) }
            state.bytes = state.entries.values.reduce(0) { $0 + ($1.text?.bytesInMemory ?? 0) }
        }
    }
}
