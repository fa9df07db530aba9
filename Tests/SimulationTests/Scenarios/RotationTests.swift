import PairSafeCrypto
import Testing

@testable import PairSafe

extension SafeSession {
    fileprivate func turn(_ name: String, by turns: Int) throws {
        try life.perform(Cancellation()) {
            try Organising(session: self, call: $0).rotate([item(name)], byQuarterTurns: turns)
        }
    }
}

extension Couple {
    /// What each of the two sees once they have synced.
    fileprivate func turns(of name: String) throws -> [Int] {
        var seen: [Int] = []
        try atOnce { _, _ in
        } then: {
            seen.append(try $0.item(name).quarterTurns)
        }
        return seen
    }
}

@Suite struct RotationTests {
    @Test func turnsAddUpAndOfTwoAtOnceOneCounts() throws {
        try withCouple { couple throws in
            try couple.visit { visit in for turns in [1, .min, .max, -1] { try visit.turn("a-100", by: turns) } }
            #expect(try couple.turns(of: "a-100") == [3, 3])
            try couple.atOnce { try $0.turn("b-5000", by: $1 ? 1 : -1) }
            let seen = try couple.turns(of: "b-5000")
            #expect(seen == [1, 1] || seen == [3, 3])
        }
    }

    @Test(arguments: [[], [5], [1, 0]] as [[UInt8]]) func aMalformedTurnIsNone(payload: [UInt8]) throws {
        try withCouple { couple throws in
            try couple.visit { visit in
                try visit.turn("a-100", by: 1)
                try visit.contents.records.write([
                    Draft(kind: .rotation, item: visit.item("a-100").itemID, payload: payload)
                ])
            }
            #expect(try couple.turns(of: "a-100") == [0, 0])
        }
    }

    @Test func anItemThatIsBroughtBackKeepsItsTurn() throws {
        try withCouple { couple throws in
            try couple.atOnce { visit, isAna in try isAna ? visit.turn("a-100", by: 1) : visit.remove("a-100") }
            try couple.visit { try $0.bringBack() }
            #expect(try couple.turns(of: "a-100") == [1, 1])
        }
    }
}
