import PairSafe
import PairSafeMedia

/// Reads items into the index and into records, which reach the partner. Calls block.
struct TextReader {
    private static let otherDocument: PairSafeError = PairSafeError(
        .failed, .unknownKind,
        "It has a password, or is of a kind that is not read here. Save it as a PDF, docx, xlsx or odt.")

    private let safe: OpenSafe
    private let index: TextIndex
    private let decoder: ConfinedDecoder
    private let records: RecordBatch
    private var extractor: TextExtractor

    init(safe: OpenSafe, index: TextIndex, decoder: ConfinedDecoder) {
        self.safe = safe
        self.index = index
        self.decoder = decoder
        records = RecordBatch(of: .text, in: safe)
        extractor = TextExtractor(decoder: decoder)
    }

    /// A failure is not recorded: it may lie with this machine, or with this moment.
    mutating func read(_ item: Item) {
        let earlier = index.entry(for: item)?.text
        var outcome: TextExtractor.Outcome
        do {
            outcome = try extractor.text(of: try safe.reader(of: item, isForThumbnail: true))
            if extractor.stamp.isUnknownKind, ItemType(ofName: item.name) == .document {
                throw PairSafeError.unknownKind
            }
            outcome.text = outcome.text?.stamped(extractor.stamp, after: earlier)
        } catch {
            outcome = TextExtractor.Outcome(text: earlier, failure: error as? PairSafeError ?? .undecodable)
        }
        // In a strict safe, a text that takes the child over must not get to see another.
        if safe.readsAreSeen { extractor.changeChild() }
        guard !decoder.isCancelled else { return }
        if outcome.failure?.cause == .unknownKind { outcome.failure = Self.otherDocument }
        index.keep(outcome, for: item)
        if outcome.failure == nil, let text = outcome.text { records.add(text.payload, for: item) }
    }

    func flush() { records.flush() }
}
