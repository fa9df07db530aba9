import Testing

@testable import PairSafe

@Suite struct NameSorterTests {
    /// Every name of up to three of these bytes, so that many are the start of another.
    @Test func namesAreOrderedAsBytesAndKeepTheirValues() {
        let bytes: [UInt8] = [0xff, 0x2f, 0x00, 0x80]
        let names = sequence(first: [[UInt8]()]) { $0.flatMap { start in bytes.map { start + [$0] } } }
            .prefix(4).flatMap { $0 }
        var sorter = NameSorter<Int>(expecting: 0)
        for (number, name) in names.enumerated() { sorter.add(number, named: name) }
        let sorted = sorter.takeSorted { (number: $0, name: $1) }
        #expect(sorted.map(\.name) == names.sorted { $0.lexicographicallyPrecedes($1) })
        #expect(sorted.allSatisfy { names[$0.number] == $0.name })
        #expect(sorter.takeSorted { _, name in name }.isEmpty)
    }
}
