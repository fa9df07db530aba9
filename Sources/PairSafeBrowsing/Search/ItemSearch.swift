import PairSafe
import PairSafeMedia

/// What `search` found, and what it could not look at.
package struct SearchResults: Sendable {
    package var matches: [(item: Item, context: String)] = []
    /// Items whose text is still to be read, or waits for a missing program.
    package var unread: Int = 0
    /// Items whose text could not be read, with the reason.
    package var failures: [(item: Item, reason: PairSafeError)] = []
    /// Items of no known kind, of which only the names were searched.
    package var unknown: [Item] = []
    /// Items that have more text than the limits allow.
    package var cutShort: Int = 0
    package var missingPrograms: Set<String> = []
    /// Set if the partner of a strict safe did not allow the reading.
    package var refusal: PairSafeError?
}

/// Searches one open safe, and keeps its texts and thumbnails up to date in the background.
package final class ItemSearch: Sendable {
    package enum Reach: Sendable {
        case names
        /// Also the texts that have been read. In a strict safe nothing is read unasked, so this is `everything`.
        case whatIsRead
        /// Reads the rest first.
        case everything
    }

    private static let damage: PairSafeError = PairSafeError(
        .damaged, "damaged", "It is damaged. Run \"verify --repair\".")

    private let safe: OpenSafe
    private let index: TextIndex
    private let background: BackgroundWork

    package init(for safe: OpenSafe) {
        self.safe = safe
        index = TextIndex(of: safe)
        background = BackgroundWork(safe: safe, index: index)
    }

    package func workInBackground() { background.start([.thumbnails, .texts]) }

    /// Looks at all items, unless some are `chosen`. The matches keep their order.
    package func search(_ terms: SearchTerms, reach: Reach, among chosen: [Item]? = nil) async throws -> SearchResults {
        try await safe.readInBulk { [self] reading in
            let items = try chosen ?? safe.items()
            guard reach != .names else {
                return SearchResults(
                    matches: items.compactMap { item in
                        terms.context(inName: item.name, text: nil).map { (item, $0) }
                    })
            }
            background.start(reach == .whatIsRead ? [.texts] : [])
            var results = SearchResults()
            do {
                if reach == .everything || safe.readsAreSeen { try readTheRest(of: items, during: reading) }
            } catch let error as PairSafeError where error.kind == .refused {
                results.refusal = error
            }
            for item in items {
                try reading.check()
                let entry =
                    item.isDamaged
                    ? .init(failure: Self.damage) : index.entry(for: item, usingRecord: results.refusal == nil)
                if let context = terms.context(inName: item.name, text: entry?.text) {
                    results.matches.append((item, context))
                }
                results.count(entry, of: item)
            }
            return results
        }
    }

    /// Groups the items that are the same, or look it.
    package func similar(among items: [Item]) async throws -> SimilarResults {
        try await safe.readInBulk { [self] reading in
            try inForeground(reading) { try Grouping(safe: safe, reading: reading, decoder: $0).results(for: items) }
        }
    }

    private func readTheRest(of items: [Item], during reading: BulkRead) throws {
        func needsReading(_ item: Item, usingRecord: Bool) -> Bool {
            guard let entry = index.entry(for: item, usingRecord: usingRecord) else { return !item.isDamaged }
            return entry.isStale || entry.failure?.isLackOfThisMachine == true
        }
        let rest = try items.filter { item in
            try reading.check()
            return needsReading(item, usingRecord: !safe.readsAreSeen)
        }
        guard !rest.isEmpty else { return }
        try inForeground(reading) { decoder in
            var reader = TextReader(safe: safe, index: index, decoder: decoder)
            defer { reader.flush() }
            try reading.read(Backlog.inOrderOfWork(rest)) { item in
                if needsReading(item, usingRecord: true) { reader.read(item) }
            }
        }
    }

    private func inForeground<Value>(_ reading: BulkRead, _ work: (ConfinedDecoder) throws -> Value) throws -> Value {
        let decoder = ConfinedDecoder(seconds: TextExtractor.childSeconds)
        reading.whenCancelled(decoder.cancel)
        return try background.paused { try work(decoder) }
    }
}

extension SearchResults {
    fileprivate mutating func count(_ entry: TextExtractor.Outcome?, of item: Item) {
        if entry?.isStale != false || entry?.failure?.isLackOfThisMachine == true { unread += 1 }
        if entry?.text?.stamp?.isUnknownKind == true { unknown.append(item) }
        if entry?.text?.isCutShort == true { cutShort += 1 }
        guard let failure = entry?.failure else { return }
        if failure.isLackOfThisMachine {
            missingPrograms.insert(failure.message)
        } else {
            failures.append((item, failure))
        }
    }
}
