import PairSafe
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeCommand

private let sample: [Item] = items([
    "Rome.txt", "Rome/a.jpg", "Rome/day 1/b.jpg", "Rome/day 1/same.jpg", "Romeo/same.jpg", "a.jpg", "x[1].txt",
])

private func select(_ line: String, from items: [Item] = sample) throws -> [String] {
    var tree = ItemTree(items)
    return try tree.select(try words(line)).map { readable($0.name) }
}

@Suite struct ItemSelectionTests {
    @Test(arguments: [
        ("Rome/a.jpg", ["Rome/a.jpg"]),
        ("a.jpg", ["a.jpg"]),
        ("b.jpg", ["Rome/day 1/b.jpg"]),
        ("Rome", ["Rome/a.jpg", "Rome/day 1/b.jpg", "Rome/day 1/same.jpg"]),
        ("./Romeo/", ["Romeo/same.jpg"]),
        ("*.jpg", ["a.jpg"]),
        ("*/*.jpg", ["Rome/a.jpg", "Romeo/same.jpg"]),
        ("**/same.*", ["Rome/day 1/same.jpg", "Romeo/same.jpg"]),
        ("Rome?*/", ["Romeo/same.jpg"]),
        ("x[1].txt", ["x[1].txt"]),
        ("b.jpg Rome/day* b.jpg", ["Rome/day 1/b.jpg", "Rome/day 1/same.jpg"]),
    ])
    func wordsNameItems(line: String, expected: [String]) throws {
        #expect(try select(line) == expected)
    }

    @Test(arguments: [
        ("same.jpg", "ambiguous-item"), ("a.jpg missing", "no-such-item"), ("'*'", "no-such-item"),
        ("Rom", "no-such-item"), ("a.jpg/", "no-such-item"), ("Rome/..", "no-such-item"), ("''", "usage"),
    ])
    func oneBadWordSelectsNothing(line: String, code: String) {
        #expect(errorCode { try select(line) } == code)
    }

    @Test func anIDNeedsEightDigitsAndMustBeUnique() throws {
        let pair = [item(bytes("a"), id: "cafe0123aa"), item(bytes("b"), id: "cafe0123bb")]
        #expect(try select("CAFE0123b", from: pair) == ["b"])
        #expect(errorCode { try select("cafe0123", from: pair) } == "ambiguous-item")
        #expect(errorCode { try select("cafe", from: [pair[0]]) } == "no-such-item")
    }

    @Test func oneLevelSumsUpFolders() throws {
        var listing = ItemRows(tree: ItemTree(sample), partner: "ben", isLong: false)
        #expect(
            try listing.oneLevel(of: words("Rome")).flatMap(\.lines)
                == [" 1.0 kB  Rome/a.jpg", " 2.0 kB  Rome/day 1/  (2 items)"])
        #expect(try listing.oneLevel(of: []).count == 5)
    }

    @Test(arguments: [
        ("ex", "export "), ("ls Rome/d", #"Rome/day\ 1/"#), ("ls R", "Rome"), ("ls Rome", nil), ("rm b", "b.jpg "),
        ("rm 'Rome/day 1/s", #"Rome/day\ 1/same.jpg "#), ("ls x", #"x\[1].txt "#), ("verify --r", "--repair "),
        ("policy export of", "off "), ("ls zebra", nil), ("rm sa", "Rome"),
    ])
    func tabCompletes(line: String, replacement: String?) {
        #expect(Completion(of: bytes(line)) { sample }.replacement == replacement)
    }

    @Test func tabNeverStopsInsideACharacter() {
        let completion = Completion(of: bytes("ls c")) { items(["café", "cafè"]) }
        #expect(completion.start == 3)
        #expect(completion.replacement == "caf")
    }

    @Test func tabCompletesPathsOnDisk() throws {
        try withFolder(holding: ["My Pictures/a.jpg", ".hidden"]) { folder in
            #expect(
                Completion(of: bytes("add '\(folder)'/")) { [] }.replacement == quoted(bytes(folder + "/My Pictures/")))
        }
    }
}
