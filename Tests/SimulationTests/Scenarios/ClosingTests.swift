import Testing

@testable import PairSafe

@Suite struct ClosingTests {
    @Test(arguments: [false, true]) func thePartnerHearsClosedAndOnlyTheirYesErasesTheirHalf(cleansUp: Bool) throws {
        try withCouple { couple throws in
            try couple.ana.run { run in
                let machine = try run.machine()
                try machine.destroy(Machine(machine).safes[0])
            }
            #expect(couple.ana.files(in: "/safes/").isEmpty)
            couple.ben.answer = { _ in cleansUp ? .yes : .no }
            let opening = couple.ben.start { try $0.open() }
            try couple.ana.run { try $0.machine().sync(with: nil, call: $0.call) }
            #expect(opening.failure?.code == "closed")
            #expect(couple.ben.files(in: "/half-").count == (cleansUp ? 0 : 1))
            #expect(try couple.ben.safes().map(\.state) == (cleansUp ? [] : [.closed]))
        }
    }

    @Test func newsWithoutWordsOffersNoCleanUpOfAnAlwaysWordsSafe() throws {
        try withCouple(options: SafeOptions(alwaysComparesWords: true)) { couple throws in
            let real = couple.ana
            couple.ana = real.copy()
            try couple.ana.run { try $0.machine().destroyAll() }
            try couple.syncClosed()
            #expect(couple.ben.notices.contains("closed"))
            couple.ana = real
            #expect(try couple.names().count == 2)
        }
    }

    @Test func aSafeThatThePartnerDoesNotKnowIsNotClosed() throws {
        try withCouple(items: nil) { couple throws in
            let before = couple.ana.copy()
            try couple.visit(creating: SafeOptions()) { try $0.add("a-1") }
            couple.ana = before
            let runs = [couple.ana.start { try $0.open(nil) }, couple.ben.start { try $0.open() }]
            #expect(runs.map { $0.failure?.code } == ["unshared", "unshared"])
            #expect(try couple.ben.safes().map(\.state) == [.ready])
        }
    }

    @Test func theLinkOutlivesUnpairingUntilTheNewsIsDelivered() throws {
        try withCouple { couple throws in
            try couple.ana.run { try $0.machine().unpair("ben") }
            #expect(try couple.ana.partners().map(\.state) == [.leaving])
            try couple.syncClosed()
            #expect(couple.ben.notices.contains("closed"))
            #expect(try couple.ana.partners().isEmpty && couple.ben.partners().isEmpty)
        }
    }

    @Test(arguments: [0, 1]) func ofTwoMenusTheFirstChoiceIsOfferedToTheOther(seed: Int) throws {
        try withCouple(seed: seed) { couple throws in
            try couple.both { try $0.create("work") }
            couple.lan.delay = .milliseconds(seed * 100 + 1)
            couple.ana.answer = { $0.form == .yesOrNo ? .yes : .choice(0) }
            couple.ben.answer = { $0.form == .yesOrNo ? .yes : .choice(1) }
            let names = try couple.both { try $0.open(nil).name }
            #expect(names[0] == names[1])
        }
    }
}
