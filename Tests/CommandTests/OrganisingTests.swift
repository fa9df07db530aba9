import Testing

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeCommand

@Suite struct OrganisingTests {
    private let sample = items(["a.txt", "b.txt", "Old/z", "Rome/a.jpg", "Rome/day/c.jpg"])

    private func plan(_ line: String) throws -> [String] {
        let words = try words(line)
        return try MovePlan(moving: words.dropLast(), to: words[words.count - 1], in: ItemTree(sample)).changes.map {
            readable($0.name)
        }
    }

    @Test(arguments: [
        ("a.txt c.txt", ["c.txt"]), ("a.txt Rome", ["Rome/a.txt"]), ("*.txt New/", ["New/a.txt", "New/b.txt"]),
        ("a.txt New/c", ["New/c"]), ("c.jpg .", ["c.jpg"]), ("Rome/day /", ["day/c.jpg"]), ("a.txt O*", ["Old/a.txt"]),
        ("Rome Italy", ["Italy/a.jpg", "Italy/day/c.jpg"]), ("Rome/ Old", ["Old/Rome/a.jpg", "Old/Rome/day/c.jpg"]),
        ("* Rome", ["Rome/Old/z", "Rome/a.txt", "Rome/b.txt"]), ("Rome/day c.jpg New/", ["New/day/c.jpg"]),
        ("a.txt a.txt", []), ("a.txt a.txt/", ["a.txt/a.txt"]), ("a.txt 'x*'", ["x*"]),
    ])
    func mvActsAsAShellWould(line: String, names: [String]) throws { #expect(try plan(line) == names) }

    @Test(arguments: [
        ("a.txt b.txt c.txt", "usage"), ("a.txt *.txt", "usage"), ("a.txt ''", "usage"), ("Rome Rome", "into-itself"),
        (". Old", "into-itself"), ("a.txt b.txt/c", "not-a-folder"), ("Rome b.txt", "not-a-folder"),
    ])
    func mvRefuses(line: String, code: String) { #expect(errorCode { try plan(line) } == code) }

    @Test(arguments: [
        ("album ren", "rename "), ("album add B", #"Best\ of "#), ("ls --album B", #"Best\ of "#),
        ("album remove 'Best of' ", "b.txt "), ("album delete x a", nil), ("ls --type v", "video "),
        ("restore ", "gone "), ("trash --empty g", "gone "), ("trash g", nil),
    ])
    func tabKnowsAlbumsAndTheTrash(line: String, replacement: String?) {
        var filed = items(["a.txt", "b.txt"])
        filed[1].albums = [bytes("Best of")]
        #expect(
            Completion(of: bytes(line)) {
                filed
            } trashed: {
                items(["gone"])
            }.replacement == replacement)
    }

    @Test(arguments: [
        ("a.JPG", ItemType.picture), ("a.jpg (2)", .picture), ("a.mp4/.jpg", .other), ("b.pdf", .document),
    ])
    func aTypeGoesByTheEnding(name: String, type: ItemType) { #expect(ItemType(ofName: bytes(name)) == type) }
}
