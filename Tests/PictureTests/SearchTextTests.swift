import TestSupport
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeMedia

private func text(_ file: [UInt8]) -> ItemText? {
    var extractor = TextExtractor(decoder: ConfinedDecoder()) { DecodedText(answer: DecodedText.answer(for: $0)) }
    return try? extractor.text(of: ContentInMemory(taking: file)).text
}

private func context(of words: String..., in text: ItemText?) -> String? {
    SearchTerms(words.map { Array($0.utf8) })?.context(inName: Array("name".utf8), text: text)
}

@Suite struct SearchTextTests {
    @Test(arguments: [
        ("Crème", "CREME"), ("creme", "cre\u{300}me"), ("Straße", "strasse"), ("ﬁnal", "final"), ("Łódź", "lodz"),
        ("ΟΔΟΣ", "οδός"), ("İzmir", "izmir"), ("Ёлка", "елка"), ("Ana’s", "ana's"), ("co\u{ad}op", "coop"),
        ("東京都", "京都"), ("서울특별시", "서울"),
    ])
    func caseAndAccentsAreIgnored(written: String, typed: String) {
        #expect(context(of: typed, in: text(Array("é\nsee \(written)\nmore".utf8))) == "see \(written)")
    }

    @Test func eachEncodingGivesTheSameText() {
        let line = "un été à 5 €"
        func utf16(_ text: String, _ order: (UInt16) -> UInt16) -> [UInt8] {
            text.utf16.map(order).withUnsafeBytes { Array($0) }
        }
        let files = [
            Array(("\u{feff}" + line).utf8), line.unicodeScalars.map { $0 == "€" ? 0x80 : UInt8($0.value) },
            utf16("\u{feff}" + line, \.bigEndian), utf16("\u{feff}" + line, \.littleEndian), utf16(line, \.bigEndian),
            utf16(line, \.littleEndian),
        ]
        for file in files { #expect(context(of: "ete", in: text(file)) == line) }
    }

    /// ICU is apt to take a short text with one accent, in a language that it knows, for Latin-1.
    @Test(arguments: ["the café in the station", "Bitte die Tür schließen", "é", "and then to the end of the Straße"])
    func shortUTF8IsReadAsThat(line: String) { #expect(text(Array(line.utf8))?.payload == [0] + line.utf8) }

    @Test func anAccentFarIntoALongTextIsRead() {
        #expect(
            context(of: "cafe", in: text(Array((String(repeating: "and then the end\n", count: 9000) + "café").utf8)))
                == "café")
    }

    @Test(arguments: 1...200) func randomBytesHaveNoText(seed: Int) {
        var random = SeededRandom(seed: seed)
        #expect(text([0] + random.bytes(5000))?.payload == [0])
    }

    @Test func aBinaryFileHasNoText() {
        #expect(text([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, 0, 0, 0, 0] + "lighthouse".utf8)?.payload == [0])
    }

    @Test func aPhraseMaySpanLines() {
        #expect(context(of: "old  lighthouse", in: text(Array("the old \r\n\tlighthouse".utf8))) == "the old")
    }

    @Test(arguments: [
        ("Margue-\nrite", "marguerite"), ("well-\nknown", "well-known"), ("租 赁 合\n同", "租赁合同"), ("契約\n書", "契約書"),
    ])
    func aWordIsFoundAcrossTheGapsThatPrintLeaves(written: String, typed: String) {
        #expect(context(of: typed, in: text(Array("\u{feff}é\nsee \(written)".utf8)))?.hasPrefix("see ") == true)
        #expect(context(of: "seeé", in: text(Array("see é \(written)".utf8))) == nil)
    }

    @Test(arguments: 1...20) func aStampReadsBackAndIsBlankToAnOlderReader(seed: Int) throws {
        var (random, stamp) = (SeededRandom(seed: seed), TextStamp())
        (stamp.languages, stamp.isUnknownKind) = (random.next() >> 4, seed.isMultiple(of: 2))
        let payload = try #require(text(Array("one two".utf8))).stamped(stamp, after: nil).payload
        #expect(ItemText(record: ContentInMemory(taking: payload))?.stamp == stamp)
        #expect(payload.dropFirst(8).first == 0x0a && payload.dropFirst(8).allSatisfy { $0 < 0x20 })
    }

    @Test func wordsInALanguageThatThisMachineLacksAreKept() throws {
        var (theirs, ours) = (TextStamp(), TextStamp())
        (theirs.languages, ours.languages) = (1, 2)
        let earlier = try #require(text(Array("Mietvertrag".utf8))).stamped(theirs, after: nil)
        let both = try #require(text(Array("lease".utf8))).stamped(ours, after: earlier)
        #expect(context(of: "lease", "mietvertrag", in: both) != nil && both.stamp?.languages == 3)
    }

    @Test func withManyLanguagesAPageGetsThoseOfItsScript() {
        let languages = Languages(installed: ["afr", "ara", "chi_sim", "deu", "eng", "jpn", "osd", "rus", "ukr"])
        #expect(languages.choice(forScript: "Cyrillic") == ["rus", "ukr", "eng"])
        #expect(languages.choice(forScript: "Han") == ["chi_sim", "jpn", "eng"])
        #expect(languages.choice(forScript: nil) == ["eng", "deu", "afr"])
    }

    @Test func aLongLineIsCutBetweenWords() {
        let filler = String(repeating: "été ", count: 50)
        let shown = context(of: "phare", in: text(Array((filler + "phare " + filler).utf8))) ?? ""
        #expect(shown.hasPrefix("…été ") && shown.hasSuffix(" été…") && shown.split(separator: " ").contains("phare"))
    }

    @Test func aBookIsFoundByItsLastWord() throws {
        let book = try #require(text(Array((String(repeating: "and so on\n", count: 30_000) + "finis").utf8)))
        #expect(context(of: "finis", in: book) != nil && !book.isCutShort)
    }

    @Test func tooManyDifferentWordsAreSaidToBeCut() throws {
        let list = try #require(text(Array((1_000_000..<1_040_000).map(String.init).joined(separator: " ").utf8)))
        #expect(list.isCutShort && list.payload.count <= ItemText.mostBytes)
    }

    @Test func aRecordReadsBackAndAMalformedOneIsRefused() throws {
        let payload = try #require(text(Array(" a  café\n\nb ".utf8))).payload
        #expect(payload == [0] + "a café\nb".utf8)
        #expect(ItemText(record: ContentInMemory(taking: payload))?.payload == payload)
        for bad in [[], [2], [UInt8](repeating: 0, count: ItemText.mostBytes + 1)] {
            #expect(ItemText(record: ContentInMemory(taking: bad)) == nil)
        }
    }

    @Test func linesThatTesseractIsUnsureOfAreDropped() {
        let rows = [
            (4, "-1", ""), (5, "96.1", "Total"), (5, "20.5", "5"), (4, "-1", ""), (5, "31", "wvw"), (5, "90", "a"),
        ]
        let table = rows.map { "\($0)\t1\t1\t1\t1\t1\t0\t0\t9\t9\t\($1)\t\($2)\n" }.joined()
        let lines = Array(table.utf8).withUnsafeBytes(TextRecogniser.lines(inTable:))
        #expect(lines.withBytes { Array($0) } == Array("Total 5\n".utf8))
    }
}
