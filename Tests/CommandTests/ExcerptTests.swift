import PairSafeBase
import PairSafeStore
import PairSafeSystem
import TestSupport
import Testing

@testable import PairSafe
@testable import PairSafeBrowsing

/// A catalog after a seeded history of adds, renames, trashings and removals, with names that often clash.
private struct Clutter {
    private static let parts = ["a", "b", "A", "a (2)", "a (2) (2)", "c.jpg", " (3)", "00000000"]

    var random: SeededRandom
    private(set) var state = CatalogState()
    private(set) var ids: [ItemID] = []
    /// The own name of each item that should show.
    private(set) var expected: [ItemID: [UInt8]] = [:]

    init(seed: Int) {
        random = SeededRandom(seed: seed)
        var (names, trashed) = ([ItemID: [UInt8]](), Set<ItemID>())
        for step in 0..<80 {
            let (action, name) = (step < 20 ? 0 : random.number(0...5), path())
            guard action > 1, let id = ids.randomElement(using: &random), names[id] != nil else {
                let id = ItemID(high: random.next() >> random.number(0...40), low: 1)
                let listing = ItemMetadata(
                    name: name, size: step, modifiedSeconds: 0, modifiedNanoseconds: 0, added: Int64(step % 3),
                    adder: .initiator)
                state.load([(id, listing)])
                (names[id], ids) = (name, ids + [id])
                continue
            }
            if action == 2 {
                say(.name, name, of: id)
                names[id] = name
            } else if action == 3 {
                state.remove(id)
                names[id] = nil
            } else {
                if trashed.remove(id) == nil { trashed.insert(id) }
                say(.trash, trashed.contains(id) ? ItemEdits.inTrash : ItemEdits.outOfTrash, of: id)
            }
        }
        expected = names.filter { !trashed.contains($0.key) }
    }

    var catalog: Catalog { Catalog(side: .initiator, state: Monitor(state, on: SystemScheduler())) }

    mutating func path() -> [UInt8] {
        let parts = (0..<random.number(1...3)).map { _ in Self.parts[random.number(0...Self.parts.count - 1)] }
        return Array(parts.joined(separator: "/").utf8)
    }

    mutating func word() -> Word {
        if random.number(0...7) == 0, let id = ids.randomElement(using: &random) {
            return Word(unquoted: Array(id.hex.uppercased().utf8.prefix(random.number(7...32))))
        }
        let (start, end) = (
            random.number(0...7) == 0 ? "./" : "", ["/", "*", " (2)", "", "", ""][random.number(0...5)]
        )
        return Word(unquoted: Array(start.utf8) + path() + end.utf8)
    }

    private mutating func say(_ kind: RecordKind, _ payload: [UInt8], of id: ItemID) {
        let record = ListedRecord(id: ItemID(recordOf: id.high, kind: kind, rank: 1), item: id, payload: payload)
        state.insert(record, arrived: 0)
    }
}

@Suite struct ExcerptTests {
    private func outcome(_ body: () throws -> [String]) -> [String] {
        do { return try body() } catch { return ["\(error)"] }
    }

    @Test(arguments: 1...20) func everyItemShowsOnceUnderANameOfItsOwn(seed: Int) {
        let clutter = Clutter(seed: seed)
        let items = clutter.catalog.items()
        #expect(items.map(\.itemID).sorted() == clutter.expected.keys.sorted())
        #expect(Set(items.map(\.name)).count == items.count)
        #expect(Set(items.map(\.name)).isSuperset(of: clutter.expected.values))
        #expect(items.allSatisfy { clutter.expected[$0.itemID].map(ItemName.stem) == ItemName.stem($0.name) })
    }

    @Test(arguments: 1...12, [false, true]) func wordsMeanInAnExcerptWhatTheyMeanInTheWhole(
        seed: Int, isForPerson: Bool
    )
        throws
    {
        var clutter = Clutter(seed: seed)
        let catalog = clutter.catalog
        var whole = ItemTree(catalog.items())
        whole.isForPerson = isForPerson
        var smaller = 0
        for _ in 0..<100 {
            let (words, target) = ((0..<clutter.random.number(1...2)).map { _ in clutter.word() }, clutter.word())
            func tree(_ destination: Word?) throws -> ItemTree {
                try Excerpt(naming: words, destination: destination, isForPerson: isForPerson).tree {
                    $0.map(catalog.items) ?? whole.items
                }
            }
            func chosen(in tree: ItemTree) -> [String] {
                var tree = tree
                return outcome { try tree.select(words).map { $0.id + readable($0.name) } }
            }
            func moved(in tree: ItemTree) -> [String] {
                outcome {
                    let plan = try MovePlan(moving: words, to: target, in: tree)
                    return [readable(plan.destination)] + plan.changes.map { $0.id + readable($1) }
                }
            }
            #expect(chosen(in: try tree(nil)) == chosen(in: whole), "\(words.map(\.text))")
            #expect(moved(in: try tree(target)) == moved(in: whole), "\(words.map(\.text)) to \(target.text)")
            if try tree(nil).items.count < whole.items.count { smaller += 1 }
        }
        #expect(smaller > 10)
    }
}
