import TestSupport
import Testing

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeMedia

private func rows(_ bytes: [UInt8], as form: SidecarTable.Form) -> [[String]] {
    SidecarTable.answer(for: ContentInMemory(taking: [form.rawValue] + bytes)).withBytes(SidecarTable.rows)
}

@Suite struct ExportReadingTests {
    @Test(arguments: [
        ("a.jpg", "a.jpg.json"), ("a.jpg", "a.json"), ("a.JPG", "a.jpg.suppl.json"), ("a(2).jpg", "a.jpg(2).json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"), ("a(2).jpg", "a(2).jpg.json"),
        ("a-bearbeitet.jpg", "a.jpg.json"),
        ("a.MP4", "a.HEIC.supplemental-metadata.json"), ("e\u{301}.jpg", "é.jpg.json"), ("a.nef", "a.xmp"),
    ])
    func aSidecarIsFound(file: String, sidecar: String) {
        var names = SidecarNames<Int>()
        for (number, name) in ["f/b.jpg.json", "g/a.jpg.json", "f/a.jpg(3).json", "f/" + sidecar].enumerated() {
            names.add(number, at: Array(name.utf8))
        }
        #expect(names.value(for: Array("f/\(file)".utf8)) == 3)
        #expect(names.value(for: Array("f/a(4).jpg".utf8)) == nil && names.value(for: Array("f/a-2.jpg".utf8)) == nil)
    }

    @Test(arguments: 1...70) func aSidecarIsFoundWhereverItsNameIsCut(length: Int) {
        var (random, names) = (SeededRandom(seed: length), SidecarNames<Int>())
        let files = (0..<5).map { "\($0)" + random.bytes(length).hex.prefix(length) + ".jpg" }
        for (number, file) in files.enumerated() {
            names.add(number, at: Array(((file + ".supplemental-metadata").prefix(46) + ".json").utf8))
        }
        #expect(files.map { names.value(for: Array($0.utf8)) } == [0, 1, 2, 3, 4])
    }

    @Test(arguments: 1...20) func aTableReadsTheSameHoweverItWasSaved(seed: Int) {
        var random = SeededRandom(seed: seed)
        let table =
            [["imgName", "note"]] + (0..<3).map { _ in ["café.jpg", String("é,;\" x\n".shuffled(using: &random))] }
        let (comma, end) = (seed.isMultiple(of: 2) ? "," : ";", seed.isMultiple(of: 3) ? "\r\n" : "\n")
        let text =
            "\u{feff}"
            + table.map {
                $0.map { "\"" + $0.flatMap { $0 == "\"" ? "\"\"" : "\($0)" } + "\"" }.joined(separator: comma)
            }.joined(separator: end)
        #expect(rows(seed > 10 ? Array(text.utf8) : Array(text.utf16).withUnsafeBytes { Array($0) }, as: .csv) == table)
    }

    @Test(arguments: 1...20) func aCutSidecarSaysNothing(seed: Int) {
        let json = Array(
            #"{"title":"a","people":[{"name":"b"}],"photoTakenTime":{"timestamp":"1563106856"},"favorited":true}"#.utf8)
        #expect(Takeout.notes(in: rows([0xef, 0xbb, 0xbf] + json, as: .json))?.albums == [Favourites.album])
        var random = SeededRandom(seed: seed)
        #expect(rows(Array(json.prefix(Int.random(in: 0..<json.count, using: &random))), as: .json) == [])
    }

    @Test(arguments: 1...20) func aDocumentsWordsDoNotDependOnWhereItsRunsEnd(seed: Int) {
        var random = SeededRandom(seed: seed)
        let runs = "Café <Marguerite>".map {
            ($0 == "<" ? "&lt;" : "\($0)") + (Bool.random(using: &random) ? "</w:t></w:r><w:r><w:t>" : "")
        }
        let markup = OfficeMarkup()
        #expect(markup.read(Array("<w:p><w:r><w:t>\(runs.joined())</w:t></w:r></w:p>".utf8), isStringTable: false))
        #expect(markup.text == Array("Café <Marguerite>\n".utf8))
    }
}
