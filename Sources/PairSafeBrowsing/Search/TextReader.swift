import PairSafe
import PairSafeMedia

/// Reads items into the index and into records, which reach the partner. Calls block.
struct TextReader {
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
        var outcome: TextExtractor.Outcome
        do {
            outcome = try extractor.text(of: try safe.reader(of: item, isForThumbnail: true))
        } catch {
            outcome = TextExtractor.Outcome(failure: error as? PairSafeError ?? .undecodable)
        }
        guard !decoder.isCancelled else { return }
        index.keep(outcome, for: item)
        if outcome.failure == nil, let text = outcome.text { records.add(text.payload, for: item) }
    }

    func flush() { records.flush() }
}
