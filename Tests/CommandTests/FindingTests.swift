import PairSafe
import TestSupport
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeCommand

@Suite struct FindingTests {
    private let sample: [Item] = items(["Oslo/day/a.jpg", "Oslo/Été/b.JPG", "Rome/day/c", "Rome/c/d", "Rome/x/Oslo/e"])

    private func select(_ line: String, isForPerson: Bool = true) -> String {
        var tree = ItemTree(sample)
        tree.isForPerson = isForPerson
        do {
            return try tree.select(words(line)).map { readable($0.name) }.joined(separator: " ")
        } catch {
            return PairSafeError.describing(error).message
        }
    }

    @Test(arguments: [
        ("Été", "Oslo/Été/b.JPG"), ("c/", "Rome/c/d"), ("day", "2 folders"), ("été", "mean Oslo/Été?"),
        ("B.jpg", "mean Oslo/Été/b.JPG?"), ("rome/DAY/", "mean Rome/day?"),
    ])
    func onlyAPersonIsMetHalfway(line: String, expected: String) {
        #expect(select(line).contains(expected))
        #expect(select(line, isForPerson: false).hasSuffix("\"ls\" shows what is there."))
    }

    @Test(arguments: ["Oslo", "c", "./Été", "a.jpg", "*/day"])
    func whatAScriptCanNameMeansTheSameToAPerson(line: String) {
        #expect(select(line) == select(line, isForPerson: false))
    }

    @Test(arguments: [
        ("Rome", true), ("day", true), ("day/", true), ("x[1].jpg/", false), ("Rome/day/x[1].jpg", true), (".", true),
        ("./day", false), ("*.jpg", false), ("**/*.jpg", true), ("**/**/day/*", true), ("Rom", false),
        ("Rome/day/x[1].jpg/more", false), ("CAFE0123", true), ("cafe", false),
    ])
    func wordsNameAnItemOfTheLog(line: String, isMatch: Bool) throws {
        #expect(try NameMatcher(words(line)).matches(id: "cafe0123aa", name: bytes("Rome/day/x[1].jpg")) == isMatch)
    }

    @Test(arguments: 0..<20) func flatNamesDifferAndIgnoreTheOrder(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let ids = (0..<12).map {
            String(repeating: "\($0 % 3)", count: 8) + String(repeating: "0", count: 22) + "\($0 + 10)"
        }
        let bases = ["a.jpg", "b", "a~00000000.jpg", "a~\(ids[0]).jpg", "a~\(ids[3]).jpg"]
        let all = ids.map { item(bytes("\($0)/\(bases[.random(in: bases.indices, using: &random)])"), id: $0) }
        func names(_ items: [Item]) -> [String: [UInt8]] {
            Dictionary(uniqueKeysWithValues: zip(items.map(\.id), FlatNames.of(items)))
        }
        #expect(Set(names(all).values).count == all.count)
        #expect(names(all) == names(all.shuffled(using: &random)))
    }

    @Test func thePagerMovesByWholeEntriesAndFetchesOnlyThoseNearby() {
        var fetched: Set<Int> = []
        var pager = Pager(count: 1_000) {
            fetched.insert($0)
            return ["one", "two", "three"]
        }
        let keys: [RawScreen.Key] = [.character(" "), .down, .character("b"), .end, .pageDown, .pageUp]
        #expect(keys.map { pager.handle($0, height: 10) ? pager.top : nil } == [3, 4, 1, 997, 997, 994])
        #expect(fetched.count < 20)
    }
}
