import PairSafeCrypto
import Testing

@testable import PairSafe

extension Run {
    /// Opens as the command does at a terminal, and returns what reopens the safe after a lock.
    fileprivate func openForGood() throws -> (visit: SafeSession, reopen: () throws -> SafeSession) {
        let visit = try open()
        let reopening = try #require(try Reopening(visit, on: visit.machine))
        return (visit, { self.keep(try reopening.run(idleLimit: nil, call: self.call)) })
    }
}

extension Couple {
    /// Returns once the safe has locked, and mends the link a while later.
    fileprivate func cut(_ visit: SafeSession, for time: Duration = .seconds(5)) {
        if lan.cutAt == nil {
            lan.cutAt = world.now
            world.start("mend") { [self] in
                world.pass(time)
                lan.cutAt = nil
            }
        }
        _ = visit.waitUntilLocked()
    }
}

@Suite struct ReopeningTests {
    @Test(arguments: [false, true]) func itOpensAgainWithOnlyItsOwnHalfEvenAfterARekey(isStrict: Bool) throws {
        try withCouple(options: SafeOptions(isStrict: isStrict)) { couple throws in
            try couple.both { try $0.create("work") }
            let names = try couple.both { run in
                var (visit, reopen) = try run.openForGood()
                for round in 0..<2 {
                    if round == 1, run.life.host === couple.ana { try visit.rekey(cancellation: Cancellation()) }
                    couple.world.pass(.seconds(1))
                    couple.cut(visit, for: .seconds(100))
                    let machine = try #require(run.opener)
                    let work = try #require(machine.store.state.safes.first { $0.name == "work" })
                    #expect(throws: PairSafeError.self) { try machine.shareKey() }
                    #expect(machine.keptHalves[work.epochs[0]] == nil)
                    #expect(round == 0 || machine.keptHalves[visit.safe.epochs[0]] == nil)
                    #expect(throws: PairSafeError.self) { try visit.items() }
                    visit = try reopen()
                }
                defer { couple.world.pass(.seconds(1)) }
                return try visit.checkedNames()
            }
            #expect(names.map(\.count) == [2, 2])
        }
    }

    @Test func itGivesUpAfterTwoMinutesAndOpensForNobodyWhoDidNotAnswer() throws {
        try withCouple { couple throws in
            couple.ben.answer = { _ in nil }
            let waited = try couple.both { run in
                let (visit, reopen) = try run.openForGood()
                couple.world.pass(.seconds(1))
                couple.cut(visit)
                let start = couple.world.now
                #expect(throws: (any Error).self) { try reopen() }
                return couple.world.now - start
            }
            #expect(waited.allSatisfy { $0 > .seconds(118) && $0 < .seconds(123) })
        }
    }

    @Test func neverAfterALockOrWithAPIN() throws {
        try withCouple { couple throws in
            try couple.both { run in
                let (visit, reopen) = try run.openForGood()
                couple.world.pass(.seconds(1))
                if run.life.host === couple.ana { visit.lock(because: .idle) }
                _ = visit.waitUntilLocked()
                couple.world.pass(.seconds(1))
                #expect(throws: PairSafeError.self) { try run.opener?.identityKey() }
                #expect(code { _ = try reopen() } == "not-found")
            }
            try couple.ana.run { try $0.machine().setPIN(PIN("480291")) }
            couple.ana.pin = "480291"
            let mayReopen = try couple.both { run in
                let visit = try run.open()
                return try Reopening(visit, on: visit.machine) != nil
            }
            #expect(mayReopen == [false, true])
        }
    }

    @Test func aDuressPassphraseEndsTheWait() throws {
        try withCouple { couple throws in
            try couple.ana.run { try $0.machine().setDuressPassphrase(Passphrase("under the gun")) }
            let outcomes = try couple.both { run in
                let (visit, reopen) = try run.openForGood()
                couple.world.pass(.seconds(1))
                couple.cut(visit, for: .seconds(20))
                if run.life.host === couple.ana {
                    couple.ana.passphrase = "under the gun"
                    couple.ana.start { _ = try $0.machine(holdingHome: false) }.result()
                }
                return code { _ = try reopen() }
            }
            #expect(outcomes == ["not-found", "not-found"])
        }
    }

    @Test func aLockForAnErrorIsNoFailedLink() throws {
        try withCouple { couple throws in
            let outcomes = try couple.both { run in
                let (visit, reopen) = try run.openForGood()
                couple.world.pass(.seconds(1))
                if run.life.host === couple.ana { visit.connection.send(.greeting(needsWords: true)) }
                _ = visit.waitUntilLocked()
                return code { _ = try reopen() }
            }
            #expect(outcomes == ["not-found", "not-found"])
        }
    }

    @Test func theCountOfReadsGoesOn() throws {
        try withCouple(items: ["a-1", "b-1", "c-1"], options: SafeOptions(isStrict: true)) { couple throws in
            try couple.visit { try $0.setReadLimit(2, cancellation: Cancellation()) }
            couple.ana.answer = { $0.topic == .reopen ? .yes : .no }
            try couple.both { run in
                var (visit, reopen) = try run.openForGood()
                let isReader = run.life.host === couple.ben
                if isReader { _ = try visit.checkedNames(of: [visit.item("a-1"), visit.item("b-1")]) }
                couple.world.pass(.seconds(1))
                couple.cut(visit)
                visit = try reopen()
                guard isReader else {
                    _ = visit.waitUntilLocked()
                    return
                }
                #expect(try visit.checkedNames(of: [visit.item("a-1")]) == ["a-1"])
                #expect(code { _ = try visit.checkedNames(of: [visit.item("c-1")]) } == "declined")
            }
        }
    }
}
