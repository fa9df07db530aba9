import PairSafeMedia

/// Recognises the words in pictures and pages. A long one, such as a screenshot of a chat, is read in overlapping
/// strips, since shrunk as a whole its letters would be too small. Calls block.
struct ScanReader {
    struct Words {
        var parts: [ContentInMemory] = []
        var isCutShort: Bool = false
        var languages: UInt64 = 0
    }

    private static let mostStrips: Int = 100
    /// Pages and strips of one item.
    private static let mostParts: Int = 10_000

    private let decoder: ConfinedDecoder
    private var recogniser: TextRecogniser?

    init(decoder: ConfinedDecoder) { self.decoder = decoder }

    /// Empty if it is read whole.
    static func strips(of size: Extent) -> [Region] {
        let (short, long) = (min(size.width, size.height), max(size.width, size.height))
        let length = max(TextRecogniser.resolution.height, short * 3 / 2)
        guard long > max(length, short * 5 / 2) else { return [] }
        return stride(from: 0, to: long - length / 10, by: length * 9 / 10).prefix(mostStrips + 1).map { start in
            let side = min(length, long - start)
            return size.height > size.width
                ? Region(top: start, size: Extent(short, side)) : Region(left: start, size: Extent(side, short))
        }
    }

    /// Returns how many pages the picture has.
    mutating func read(page: Int, into words: inout Words, with decode: (Framing) throws -> Picture) throws -> Int {
        guard words.parts.count < Self.mostParts else {
            words.isCutShort = true
            return page
        }
        let recogniser = try recogniser ?? TextRecogniser(decoder: decoder)
        (self.recogniser, words.languages) = (recogniser, recogniser.languages.marks)
        let whole = try decode(Framing(within: TextRecogniser.resolution, page: page))
        let strips = Self.strips(of: whole.fullSize)
        if strips.isEmpty { words.parts.append(try recogniser.text(in: whole.bitmap, decoder: decoder)) }
        for strip in strips.prefix(Self.mostStrips) {
            let part = try decode(Framing(within: TextRecogniser.resolution, page: page, part: strip))
            words.parts.append(try recogniser.text(in: part.bitmap, decoder: decoder))
        }
        if strips.count > Self.mostStrips { words.isCutShort = true }
        return whole.pageCount
    }
}
