import Testing

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeMedia

@Suite struct BacklogTests {
    /// What one machine sees of 100 photographs, of which Ana added the first `anas`.
    private func backlog(ofAna isAna: Bool, anas: Int) -> Backlog {
        let items = (0..<100).map {
            Item(
                id: "\(100 + $0)", name: Array("a.JPG".utf8), size: 1, modified: 0, added: 0,
                isMine: ($0 < anas) == isAna, isDamaged: false)
        }
        return Backlog(items, at: .zero)
    }

    @Test(arguments: [0, 10, 50, 97]) func twoMachinesShareTheWorkAndRepeatNone(anas: Int) {
        var machines = [true, false].map { backlog(ofAna: $0, anas: anas) }
        var (read, counts) = (Set<String>(), [0, 0])
        for second in 0..<70 {
            let taken = [0, 1].map { machines[$0].next(.picture, at: .seconds(second)) { !read.contains($0.id) } }
            for (side, item) in taken.enumerated() {
                guard let item else { continue }
                read.insert(item.id)
                counts[side] += 1
            }
        }
        #expect(read.count == 100 && counts[0] + counts[1] == 100 && counts.allSatisfy { $0 >= 40 })
    }

    @Test func aPartnerWhoReadsNothingIsNotWaitedForLong() {
        var backlog = backlog(ofAna: true, anas: 95)
        func drain(at now: Duration) -> Int {
            (0..<100).count { _ in backlog.next(.picture, at: now) { _ in true } != nil }
        }
        #expect(drain(at: .zero) == 95)
        #expect(drain(at: Backlog.patience) == 5)
    }
}
