import PairSafe
import PairSafeMedia

/// Gets the words out of items. Files are only ever decoded in confined children. Calls block.
struct TextExtractor {
    /// What is known of an item's words.
    struct Outcome: Sendable {
        var text: ItemText?
        /// Why the text is missing or incomplete.
        var failure: PairSafeError?
        /// True if this machine may find more than whoever read it.
        var isStale: Bool = false
    }

    /// For each run of a child.
    static let childSeconds: Int = 60
    private static let longestText: Int = 16 << 20
    private static let mostPages: Int = 10_000
    /// A page with fewer letters may be a drawing of its words.
    private static let fewestLetters: Int = 64

    /// Of the last item.
    private(set) var stamp: TextStamp = TextStamp()
    private let decoder: ConfinedDecoder
    private var decodeText: DecodedText.Source
    private var scans: ScanReader

    init(decoder: ConfinedDecoder, decodeText: DecodedText.Source? = nil) {
        (self.decoder, self.decodeText) = (decoder, decodeText ?? DecodedText.source(in: decoder))
        scans = ScanReader(decoder: decoder)
    }

    /// The next text gets a child that has seen no other.
    mutating func changeChild() { decodeText = DecodedText.source(in: decoder) }

    mutating func text(of content: any Content) throws -> Outcome {
        stamp = TextStamp()
        switch try content.kind() {
        case .text, .picture(.svg):
            return try plainText(in: content)
        case .picture:
            return try text(inPicture: content)
        case .pdf:
            return try text(of: PDFDocument(content, decoder: decoder))
        case .office:
            let (text, isCutShort) = try OfficeDocument.text(of: content, decoder: decoder)
            return Outcome(text: ItemText(condensing: [text], isCutShort: isCutShort))
        case .unknown where try DecodedText.isText(content, decodeText):
            return try plainText(in: content)
        case .unknown:
            stamp.isUnknownKind = content.size > 0
            return Outcome(text: ItemText(condensing: []))
        case .video, .sound:
            return Outcome(text: ItemText(condensing: []))
        }
    }

    private func plainText(in content: any Content) throws -> Outcome {
        let file = try ContentInMemory(capacity: min(content.size, Self.longestText)) {
            try content.read(into: $0, at: 0)
        }
        guard let text = try decodeText(file)?.text else {
            throw PairSafeError(.failed, .undecodable, "Its encoding is not one that this machine can read.")
        }
        return Outcome(text: ItemText(condensing: [text], isCutShort: file.size < content.size))
    }

    private mutating func text(inPicture content: any Content) throws -> Outcome {
        var (found, page, count): (ScanReader.Words, Int, Int) = (ScanReader.Words(), 1, 1)
        while page <= min(count, Self.mostPages) {
            let stated = try scans.read(page: page, into: &found) { [decoder] in try decoder.picture(in: content, $0) }
            (page, count) = (page + 1, page == 1 ? stated : count)
        }
        stamp.languages = found.languages
        return Outcome(text: ItemText(condensing: found.parts, isCutShort: found.isCutShort || count > Self.mostPages))
    }

    /// A page's own text proves nothing about its scan: it may be only a stamp, a signature or a poor earlier reading.
    private mutating func text(of document: PDFDocument) throws -> Outcome {
        let printed = try document.text(ofFirstPages: Self.mostPages, limit: Self.longestText)
        let letters = printed.withBytes { text in
            text.split(separator: 0x0c, maxSplits: Self.mostPages, omittingEmptySubsequences: false).dropLast()
                .map { page in page.count { $0 > 0x20 } }
        }
        var (found, failure): (ScanReader.Words, PairSafeError?) = (ScanReader.Words(), nil)
        var scanned: Set<Int> = []
        do { scanned = try document.pagesWithScans() } catch let error as PairSafeError { failure = error }
        for (index, count) in letters.enumerated() where count < Self.fewestLetters || scanned.contains(index + 1) {
            do {
                _ = try scans.read(page: index + 1, into: &found, with: document.picture)
            } catch let error as PairSafeError {
                failure = error
                if error.kind != .failed || error.isLackOfThisMachine { break }
            }
        }
        stamp.languages = found.languages
        let isCutShort = letters.count == Self.mostPages || found.isCutShort
        return Outcome(text: ItemText(condensing: [printed] + found.parts, isCutShort: isCutShort), failure: failure)
    }
}
