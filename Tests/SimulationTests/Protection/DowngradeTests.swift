import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

@testable import PairSafe

extension Host {
    func records() throws -> [Protection] { try run { try $0.machine().store.state.partners.map(\.protection) } }
}

extension Couple {
    func records() throws -> [Protection] { try ana.records() + ben.records() }
    func openingFailures() -> [String?] { failures { try $0.open() } }
    func syncFailures() -> [String?] { failures { try $0.machine().sync(with: nil, call: $0.call) } }
    func pair(reattach: Bool) throws { try both { try $0.machine().pair(reattach: reattach, call: $0.call) } }

    func upgrade(to protection: Protection) { (ana.protection, ben.protection) = (protection, protection) }
}

/// Going back from the extended handshake to release 1's.
@Suite struct OlderPartnerTests {
    @Test func theRecordRisesAtTheFirstMeetingAfterBothHaveUpgraded() throws {
        try withCouple(protection: .classical) { couple throws in
            couple.ana.protection = .extended
            #expect(try couple.names().count == 2 && couple.records() == [.classical, .classical])
            #expect(couple.ana.notices.count { $0 == "older-partner" } == 1)
            couple.ben.protection = .extended
            couple.forgetEvents()
            try couple.syncClosed()
            #expect(try couple.records() == [.extended, .extended] && couple.ana.words.isEmpty)
        }
    }

    @Test func anOpeningTakesNoMoreRoundTripsThanWithReleaseOne() throws {
        let trips = try Protection.testable.map { protection in
            var trips = 0.0
            try withCouple(protection: protection) { couple in
                couple.lan.delay = .milliseconds(100)
                let start = couple.world.now
                let opened = try couple.both { run in
                    _ = try run.open()
                    let time = couple.world.now
                    couple.world.pass(.seconds(1))
                    return time
                }
                trips = (max(opened[0], opened[1]) - start) / .milliseconds(200)
            }
            return trips
        }
        #expect(trips.count > 1 && trips.allSatisfy { $0 < trips[0] + 0.25 }, "\(trips)")
    }

    @Test func releaseOneIsRefusedUntilBothReattach() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.setNearby(true) }
            couple.ben = try couple.move(couple.ben, to: couple.ben.successor(with: .classical))
            #expect(couple.openingFailures() == ["downgrade", "declined"])
            #expect(couple.syncFailures() == ["downgrade", "declined"])
            try couple.pair(reattach: true)
            #expect(couple.ana.notices.contains("downgraded"))
            #expect(try couple.names().count == 2 && couple.records() == [.classical, .classical])
        }
    }

    /// Ben's safe "work" does not reach his new machine, so Ana keeps his former record, with a link that he shares.
    @Test func aFormerPartnerWhoStaysDoesNotBlockTheWayBack() throws {
        try withCouple { couple throws in
            let earlier = couple.ben.copy()
            try couple.both { try $0.create("work") }
            couple.ben = try couple.move(earlier, to: earlier.successor(with: .classical))
            try couple.ben.run { run in
                let store = try run.machine().store
                var spare = try #require(store.state.safes.first)
                spare = KnownSafe(
                    id: .random(), name: "spare", partner: spare.partner, rules: spare.rules, side: spare.side,
                    epoch: spare.epochs[0])
                try store.update { $0.insert(spare) }
            }
            try couple.pair(reattach: true)
            #expect(try couple.ana.records().sorted() == [.classical, .extended])
            func openAny() -> [String?] { couple.failures { try $0.open(nil) } }
            couple.ana.answer = { $0.topic == .downgrade ? .no : .yes }
            #expect(openAny() == ["downgrade", "declined"])
            couple.ana.answer = { _ in .yes }
            #expect(try openAny() == [nil, nil] && couple.ana.records() == [.classical])
        }
    }

    @Test func whoeverIsAskedToReattachIsToldWhatThatGivesUp() throws {
        try withCouple { couple throws in
            try couple.visit { try $0.setNearby(true) }
            couple.ben.protection = .classical
            var asked = ""
            couple.ana.answer = {
                asked = $0.text
                return $0.topic == .reattach ? .no : .yes
            }
            try couple.both { try $0.machine().pair(reattach: $0.life.host === couple.ben, call: $0.call) }
            #expect(asked.contains("less protection") && asked.contains("ends the nearby rule for holiday"))
            #expect(try couple.ana.records() == [.extended] && couple.ana.safes()[0].options.isNearby)
        }
    }

    @Test func aPersonCanDeclineAWeakerMove() throws {
        try withCouple { couple throws in
            let new = couple.ana.successor(with: .classical)
            let receiver = new.start { try $0.machine().receiveMove(call: $0.call) }
            couple.ana.answer = { $0.topic == .code ? new.code.map(Answer.text) : .no }
            while new.code == nil { couple.world.pass(.milliseconds(5)) }
            let sender = couple.ana.start {
                try MoveSender(machine: $0.machine(), call: $0.call, asksIfWeaker: true).run()
            }
            #expect([sender.failure?.code, receiver.failure?.code] == ["downgrade", "declined"])
            #expect(try new.safes().isEmpty && couple.ana.safes().map(\.state) == [.ready])
        }
    }

    @Test func pairingAloneLowersNoRecord() throws {
        try withCouple { couple throws in
            couple.ben.protection = .classical
            try couple.pair(reattach: false)
            #expect(try couple.records() == [.extended, .extended] && couple.openingFailures()[0] == "downgrade")
        }
    }

    @Test func movesBackupsAndNewLinksInheritTheRecord() throws {
        try withCouple { couple throws in
            couple.ana = try couple.move(couple.ana)
            couple.ben = try couple.ben.wiped(restoring: couple.ben.backUp())
            #expect(try couple.records() == [.extended, .extended])
            #expect(try couple.names().count == 2 && couple.records() == [.extended, .extended])
        }
    }

    @Test func ownDropsAreNotMovedToAProgramThatCannotOpenThem() throws {
        try withCouple(protection: .classical) { couple throws in
            couple.ana.protection = .extended
            try couple.ana.drop("ticket-700")
            let (sender, receiver) = couple.startMove(from: couple.ana, to: couple.ana.successor(with: .classical))
            #expect([sender.failure?.code, receiver.failure?.code] == ["older-receiver", "declined"])
            #expect(try couple.ana.safes().map(\.state) == [.ready] && couple.ana.backUp(keysOnly: true).bytes[9] == 3)
        }
    }

    /// A copy of Ana's home with its passphrase comes to her as Ben, to say that he has removed an item.
    @Test(arguments: [(Protection.classical, Protection.classical), (.extended, .extended), (.extended, .classical)])
    func aStolenHomePosesAsThePartnerOnlyToAClassicalCouple(couples: Protection, thiefs: Protection) throws {
        try withCouple(protection: couples) { couple throws in
            couple.ben = couple.ana.copy()
            couple.ben.protection = thiefs
            try couple.ben.run { run in
                let machine = try run.machine()
                _ = try machine.remove(ids: Array(run.heldItems().prefix(1)), from: Machine(machine).safes[0])
            }
            // She asks Ben, whose screen shows no words.
            couple.ana.answer = { _ in .no }
            let expected = couples == .classical ? nil : thiefs == .classical ? "downgrade" : "words-differ"
            #expect(couple.syncFailures()[0] == expected)
            #expect(try couple.ana.run { try $0.heldItems() }.count == (couples == .classical ? 1 : 2))
        }
    }
}

/// Losing ML-KEM.
@Suite(.enabled(if: MLKEM.isAvailable, "needs ML-KEM")) struct DowngradeTests {
    @Test func aWeakerSyncIsRefusedAndAWeakerOpeningTakesWordsAndTwoYeses() throws {
        try withCouple(protection: .hybrid) { couple throws in
            couple.ben.protection = .extended
            couple.forgetEvents()
            #expect(couple.syncFailures() == ["downgrade", "downgrade"] && couple.ana.words.isEmpty)
            couple.ana.answer = { $0.topic == .downgrade ? .no : .yes }
            #expect(
                try couple.openingFailures() == ["downgrade", "downgrade"] && couple.records() == [.hybrid, .hybrid])
            couple.ana.answer = { _ in .yes }
            #expect(try couple.names().count == 2 && couple.records() == [.extended, .extended])
            try couple.syncClosed()
            #expect(
                try couple.names().count == 2 && couple.ana.words.count == 2 && couple.ana.words == couple.ben.words)
        }
    }

    @Test func aPartnersWatchingSyncDoesNotEndTheWaitForThem() throws {
        try withCouple(protection: .hybrid) { couple throws in
            couple.ben.protection = .extended
            let waiting = couple.ana.start { try $0.open().name }
            for _ in 0..<4 {
                #expect(
                    couple.ben.start { try $0.machine().sync(with: nil, call: $0.call) }.failure?.code == "downgrade")
            }
            #expect(try couple.ben.run { try $0.open().name } == waiting.result().get())
        }
    }

    @Test func aPeerWhoFallsSilentAfterRecognitionDoesNotOutlastTheTimeout() throws {
        try withCouple(protection: .hybrid) { couple throws in
            couple.ben.protection = .extended
            let waiting = couple.ana.start { try $0.open() }
            try couple.ben.run { run in
                let machine = try run.machine()
                let found = try PartnerSearch(machine: machine, call: run.call).find(
                    on: machine, among: machine.store.state.partners)
                couple.world.pass(.seconds(30))
                #expect(!waiting.life.isAlive)
                found.conversation.connection.close()
            }
            #expect(waiting.failure?.code == "not-found")
        }
    }

    @Test func aMoveToAMachineWithoutMLKEMIsToldAndThenAskedAbout() throws {
        try withCouple(protection: .hybrid) { couple throws in
            let old = couple.ana
            couple.ana = try couple.move(old, to: old.successor(with: .extended))
            #expect(try old.notices.contains("weaker-move") && couple.records() == [.hybrid, .hybrid])
            var topics: [Question.Topic] = []
            couple.ben.answer = {
                topics.append($0.topic)
                return .yes
            }
            #expect(try couple.names().count == 2 && topics == [.words, .downgrade])
        }
    }

    /// Ana alone stored a hybrid pairing with Ben's new machine, while the link that they share has a lower record.
    @Test func aRecordThatANewLinkMergesInIsNotLoweredUnasked() throws {
        try withCouple { couple throws in
            let new = try couple.move(couple.ben)
            couple.ben = new.copy()
            couple.upgrade(to: .hybrid)
            try couple.pair(reattach: false)
            couple.ben = new
            couple.ana.answer = { $0.topic == .downgrade ? .no : .yes }
            #expect(try couple.openingFailures() == ["downgrade", "downgrade"] && couple.ana.records() == [.hybrid])
        }
    }

    @Test func theWordsOfADowngradeDoNotServeASafeThatAlwaysComparesThem() throws {
        try withCouple(options: SafeOptions(alwaysComparesWords: true), protection: .hybrid) { couple throws in
            couple.ben.protection = .extended
            couple.ana.answer = { $0.topic == .downgrade ? .yes : .no }
            #expect(couple.openingFailures() == ["words-differ", "words-differ"])
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut], [false, true]) func noMishapInADowngradeStrandsTheCouple(
        mishap: Mishap, isAna: Bool
    ) throws {
        try withCouple(items: [], protection: .hybrid) { couple throws in
            let (ana, ben) = (couple.ana, couple.ben)
            for step in 1...24 {
                (couple.ana, couple.ben) = (ana.copy(), ben.copy())
                couple.ben.protection = .extended
                (isAna ? couple.ana : couple.ben).nextFate = (mishap, step)
                _ = couple.openingFailures()
                #expect(try couple.openingFailures() == [nil, nil] && couple.records() == [.extended, .extended])
            }
        }
    }

    @Test func onlyTheFirstHybridOpeningOfOlderHalvesAdvisesARekey() throws {
        try withCouple { couple throws in
            func advice() throws -> [Bool] { try couple.both { try $0.open().isRekeyAdvised } }
            #expect(try advice() == [false, false])
            couple.upgrade(to: .hybrid)
            try couple.syncClosed()
            #expect(try advice() + advice() == [true, true, false, false])
            try couple.visit { try $0.rekey(cancellation: Cancellation()) }
            #expect(try advice() == [false, false])
            #expect(try couple.both { try $0.create("work").isRekeyAdvised } == [false, false])
        }
    }

    @Test(arguments: [false, true]) func aHybridDropWaitsOutADowngradeAndIsNotLost(isStrict: Bool) throws {
        try withCouple(items: [], options: SafeOptions(isStrict: isStrict), protection: .hybrid) { couple throws in
            try couple.visit { try $0.rekey(cancellation: Cancellation()) }
            try couple.ana.drop("hybrid-70000")
            try couple.syncClosed()
            couple.ana.protection = .extended
            #expect(throws: PairSafeError.self) { try couple.ana.drop("refused-1") }
            #expect(try couple.names().isEmpty && couple.ana.notices.contains("needs-ml-kem"))
            try couple.ben.drop("plain-700")
            try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
            #expect(try couple.names() == ["plain-700"])
            couple.ana = try couple.move(couple.ana, to: couple.ana.successor(with: .hybrid))
            try couple.visit { try $0.acceptDrops(cancellation: Cancellation()) }
            #expect(try couple.names() == ["plain-700", "hybrid-70000"])
        }
    }
}
