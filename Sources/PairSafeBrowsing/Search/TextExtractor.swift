import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Gets the words out of items. Files are only ever decoded in confined children. Calls block.
struct TextExtractor {
    /// What is known of an item's words.
    struct Outcome: Sendable {
        var text: ItemText?
        /// Why the text is missing or incomplete.
        var failure: PairSafeError?
    }

    /// For each run of a child.
    static let childSeconds: Int = 60
    private static let longestText: Int = 16 << 20
    private static let mostPages: Int = 2_000
    private static let mostScannedPages: Int = 100
    private static let timeForScannedPages: Duration = .seconds(300)
    /// A page with fewer letters is taken for a scan: scanners stamp their name on a page as text.
    private static let fewestLetters: Int = 64

    private let decoder: ConfinedDecoder
    private let decodeText: DecodedText.Source
    private var recogniser: TextRecogniser?

    init(decoder: ConfinedDecoder, decodeText: DecodedText.Source? = nil) {
        (self.decoder, self.decodeText) = (decoder, decodeText ?? DecodedText.source(in: decoder))
    }

    mutating func text(of content: any Content) throws -> Outcome {
        switch try content.kind() {
        case .picture:
            let recogniser = try loadRecogniser()
            let bitmap = try decoder.picture(in: content, within: TextRecogniser.resolution).bitmap
            return Outcome(text: ItemText(condensing: [try recogniser.text(in: bitmap, decoder: decoder)]))
        case .pdf:
            return try text(of: PDFDocument(content, decoder: decoder))
        case .text:
            return try plainText(in: content)
        case .unknown where try isEncodedText(content):
            return try plainText(in: content)
        case .video, .sound, .unknown:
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

    /// ICU names an encoding for any bytes at all, and calls a match good only above 50.
    private func isEncodedText(_ content: any Content) throws -> Bool {
        let start = try ContentInMemory(capacity: ContentKind.sampleSize) { try content.read(into: $0, at: 0) }
        guard let decoded = try decodeText(start), decoded.confidence > 50 else { return false }
        return try decoded.text.kind() == .text
    }

    private mutating func text(of document: PDFDocument) throws -> Outcome {
        let printed = try document.text(ofFirstPages: Self.mostPages, limit: Self.longestText)
        let letters = printed.withBytes { text in
            text.split(separator: 0x0c, maxSplits: Self.mostPages, omittingEmptySubsequences: false).dropLast()
                .map { page in page.count { $0 > 0x20 } }
        }
        let scanned = letters.indices.filter { letters[$0] < Self.fewestLetters }
        let deadline = SystemScheduler().now + Self.timeForScannedPages
        var (recognised, failure): ([ContentInMemory], PairSafeError?) = ([], nil)
        do {
            for index in scanned.prefix(Self.mostScannedPages) where SystemScheduler().now < deadline {
                let recogniser = try loadRecogniser()
                let bitmap = try document.picture(ofPage: index + 1, within: TextRecogniser.resolution)
                recognised.append(try recogniser.text(in: bitmap, decoder: decoder))
            }
        } catch let error as PairSafeError {
            failure = error
        }
        let isCutShort = letters.count == Self.mostPages || (failure == nil && recognised.count < scanned.count)
        return Outcome(text: ItemText(condensing: [printed] + recognised, isCutShort: isCutShort), failure: failure)
    }

    private mutating func loadRecogniser() throws -> TextRecogniser {
        let loaded = try recogniser ?? TextRecogniser(decoder: decoder)
        recogniser = loaded
        return loaded
    }
}
