import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct SettlingTests {
    let sets = (0...2).map { Fingerprint(of: [SetEntry(id: ItemID(high: $0, low: 0), size: 1)]) }

    private func round(
        _ settling: inout Settling, ours: Int, theirs: Int, after earlier: Settling.Outcome? = nil,
        hasLateChange: Bool = false
    ) throws -> Settling.Outcome? {
        let round =
            if case .undecided(let last) = earlier { settling.begin(after: last) } else { settling.begin(after: nil) }
        #expect(settling.question(about: sets[ours]) == .settle(sets[ours]))
        #expect(settling.outcome(of: round) == nil)
        if hasLateChange { settling.noteLateChange() }
        _ = try settling.receive(.settled(sets[theirs]))
        return settling.outcome(of: round)
    }

    @Test func everyMessageInEveryState() throws {
        var (asking, owing, settled) = (Settling(), Settling(), Settling())
        _ = (asking.begin(after: nil), try owing.receive(.settle(sets[0])), try round(&settled, ours: 0, theirs: 0))
        func set(in message: Message) -> Fingerprint? {
            switch message {
            case .settle(let set), .settled(let set): set
            default: nil
            }
        }
        func namesASet(_ message: Message) -> Bool { set(in: message) != nil }
        try expectOnly(namesASet, in: [Settling(), asking, owing, settled]) { settling, message in
            _ = try settling.receive(message)
            #expect(settling.lastHeard == set(in: message))
            let next = settling.begin(after: nil)
            #expect(settling.outcome(of: next) == nil, "no answer counts for a later question")
        }
    }

    @Test func itGivesUpOnlyAfterTwoRoundsAlike() throws {
        var settling = Settling()
        let first = try round(&settling, ours: 0, theirs: 1)
        let second = try round(&settling, ours: 2, theirs: 1, after: first)
        #expect(![first, second].contains(.different) && ![first, second].contains(.same))
        #expect(try round(&settling, ours: 2, theirs: 1, after: second) == .different)
    }

    @Test func aLateChangeTakesAnotherRound() throws {
        var settling = Settling()
        let first = try round(&settling, ours: 0, theirs: 0, hasLateChange: true)
        #expect(first != .same)
        #expect(try round(&settling, ours: 1, theirs: 1, after: first) == .same)
    }

    @Test func eachQuestionIsAnsweredOnceUpToABound() throws {
        var settling = Settling()
        for _ in 0..<1500 { try #require(try settling.receive(.settle(sets[1])) == [.retryFailedTransfers]) }
        #expect(settling.answers(about: sets[0]) == Array(repeating: .settled(sets[0]), count: 1000))
        #expect(settling.answers(about: sets[0]).isEmpty)
    }
}
