import Testing

@testable import PairSafe

@Suite struct NearbySafeTests {
    enum Distance: CaseIterable {
        case router, delay, noDatagrams

        func apply(to lan: Lan) {
            switch self {
            case .router: lan.routers = 1
            case .delay: lan.delay = .milliseconds(6)
            case .noDatagrams: lan.datagramLoss = 100
            }
        }
    }

    private static var nearby: SafeOptions {
        var options = SafeOptions()
        options.isNearby = true
        return options
    }

    private func rules(of couple: Couple) throws -> [Bool] {
        try (couple.ana.safes() + couple.ben.safes()).map(\.options.isNearby)
    }

    @Test(arguments: Distance.allCases) func fromAfarItTakesWordsAndTwoYeses(distance: Distance) throws {
        try withCouple(options: Self.nearby) { couple throws in
            couple.forgetEvents()
            couple.lan.datagramLoss = 30
            #expect(try couple.names().count == 2 && couple.ana.words.isEmpty)
            distance.apply(to: couple.lan)
            try couple.syncClosed()
            couple.ben.answer = { _ in .no }
            #expect(couple.openingFailures() == ["words-differ", "words-differ"])
            couple.ben.answer = { _ in .yes }
            #expect(try couple.names().count == 2 && rules(of: couple) == [true, true])
            #expect(couple.ana.words.count == 2 && couple.ana.words == couple.ben.words)
            #expect(couple.ben.notices.contains("not-nearby"))
        }
    }

    @Test(arguments: Distance.allCases) func itIsNotTurnedOnFromAfar(distance: Distance) throws {
        try withCouple { couple throws in
            distance.apply(to: couple.lan)
            try couple.visit { visit in
                #expect(#expect(throws: PairSafeError.self) { try visit.setNearby(true) }?.code == "not-nearby")
            }
            #expect(couple.failures { try $0.create("work", options: Self.nearby) } == ["not-nearby", "not-nearby"])
            #expect(try rules(of: couple) == [false, false])
        }
    }

    @Test func itIsNotTurnedOnWithAPartnerWhoLacksIt() throws {
        try withCouple(protection: .classical) { couple throws in
            couple.ana.protection = .extended
            try couple.visit { visit in
                #expect(#expect(throws: PairSafeError.self) { try visit.setNearby(true) }?.code == "older-partner")
            }
            let failures = couple.failures {
                try $0.life.host === couple.ana ? $0.create("work", options: Self.nearby) : $0.open(nil)
            }
            #expect(try failures == ["older-partner", "declined"] && rules(of: couple) == [false, false])
        }
    }

    @Test func oneTurnsItOnAndItTakesBothToTurnItOff() throws {
        try withCouple { couple throws in
            couple.ben.answer = { _ in .no }
            try couple.visit { visit in
                try visit.setNearby(true)
                #expect(throws: PairSafeError.self) { try visit.setNearby(false) }
            }
            #expect(try rules(of: couple) == [true, true])
            couple.ben.answer = { _ in .yes }
            try couple.visit { try $0.setNearby(false) }
            #expect(try rules(of: couple) == [false, false])
        }
    }

    @Test func anOldCopyAMoveAndABackupDoNotEndIt() throws {
        try withCouple { couple throws in
            let copy = couple.ben.copy()
            try couple.visit { try $0.setNearby(true) }
            couple.ana = try couple.move(couple.ana)
            couple.ana = try couple.ana.wiped(restoring: couple.ana.backUp())
            couple.ben = copy
            try couple.syncClosed()
            #expect(try rules(of: couple) == [true, true])
        }
    }

    @Test func bothMustAskForItAlike() throws {
        try withCouple(items: nil) { couple throws in
            let failures = couple.failures {
                try $0.create(options: $0.life.host === couple.ana ? Self.nearby : SafeOptions())
            }
            #expect(failures == ["disagreement", "disagreement"])
        }
    }
}
