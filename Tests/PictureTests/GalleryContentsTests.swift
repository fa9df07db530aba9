import Testing

@testable import PairSafe
@testable import PairSafeBrowsing

@Suite struct GalleryContentsTests {
    private func items(_ names: String...) -> [Item] { names.map { item($0) } }

    private func item(_ name: String, modified: Int64 = 0) -> Item {
        Item(id: name, name: Array(name.utf8), size: 1, modified: modified, added: 0, isMine: true, isDamaged: false)
    }

    private func names(in contents: GalleryContents) -> [String] {
        contents.selection.elements.map { readable($0.name) }
    }

    @Test func anEmptiedFolderIsLeftAndUndoingLeadsBackIntoIt() {
        let all = items("t/a/b/1", "t/c/2", "t/3")
        var contents = GalleryContents(all)
        #expect(names(in: contents) == ["t/a/", "t/c/", "t/3"] && !contents.canGoUp)
        contents.open(Array("t/a/b/".utf8))
        contents.follow(Array(all.dropFirst()))
        #expect(names(in: contents) == ["t/c/", "t/3"])
        contents.follow(all)
        contents.reveal(all[0])
        #expect(names(in: contents) == ["t/a/b/1"] && contents.canGoUp)
    }

    @Test func theChoicePassesToTheNextInAnyOrder() {
        var selection = Selection(items("z", "m", "a", "q"))
        selection.move(to: 1)
        selection.follow(items("z", "q"))
        #expect(selection.chosen?.id == "q")
        selection.follow([])
        selection.follow(items("z"))
        #expect(selection.chosen?.id == "z")
    }

    @Test func anyDateOfThePartnersCanBeOrdered() {
        let dates: [Int64] = [1 << 54, 1_700_000_000, .max, -(1 << 54)]
        var contents = GalleryContents(zip(["c", "b", "d", "a"], dates).map { item($0, modified: $1) })
        contents.toggleDateOrder()
        #expect(names(in: contents) == ["a", "b", "c", "d"])
    }
}
