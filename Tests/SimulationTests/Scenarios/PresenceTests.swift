import Testing

@testable import PairSafe

@Suite struct PresenceTests {
    @Test(arguments: 1...20) func aCutLinkLocksBothWithinTwoSeconds(seed: Int) throws {
        try withCouple(seed: seed) { couple throws in
            let runs = [couple.ana, couple.ben].map { host in
                host.start { run in
                    let visit = try run.open()
                    let reason = visit.waitUntilLocked()
                    #expect(throws: PairSafeError.self) { try visit.items() }
                    return (reason, couple.world.now)
                }
            }
            couple.world.pass(.milliseconds(3000 + seed * 37))
            let cut = couple.world.now
            couple.lan.cutAt = cut
            for (reason, time) in try runs.map({ try $0.result().get() }) {
                #expect(reason == .partnerSilent || reason == .connectionLost)
                #expect(time > cut + .seconds(1) && time <= cut + .seconds(2))
            }
        }
    }

    @Test(arguments: [(32_000, 1), (32_000, 100), (8_000, 50), (5_000_000, 100), (1_000_000, 400)])
    func aTransferBothWaysNeverStarvesTheHeartbeat(bytesASecond: Int, delay: Int) throws {
        try withCouple(items: []) { couple throws in
            (couple.lan.rate, couple.lan.delay) = (bytesASecond, .milliseconds(delay))
            (couple.ana.timeout, couple.ben.timeout) = (.seconds(60), .seconds(60))
            let size = min(bytesASecond * 30, 4_000_000)
            let counts = try couple.both { run in
                let visit = try run.open()
                try visit.add("\(run.life.host.name)-\(size)")
                try visit.sync()
                return try run.heldItems().count
            }
            #expect(counts == [2, 2])
        }
    }

    /// When the safe locked, counted from the start of the stall; nil if a transfer got through and it did not.
    private func timeOfLock(streamsStalling stall: Duration, datagramLoss: Int) throws -> Duration? {
        var lockedAfter: Duration?
        try withCouple(items: []) { couple throws in
            couple.lan.datagramLoss = datagramLoss
            let waiting = couple.ben.start { try $0.open().waitUntilLocked() }
            try couple.ana.run { run in
                let visit = try run.open()
                couple.world.pass(.seconds(3))
                let start = couple.world.now
                couple.lan.streamsStallUntil = start + stall
                do {
                    try visit.add("a-70000")
                    try visit.sync()
                } catch {
                    #expect(visit.lockReason == .partnerSilent)
                    lockedAfter = couple.world.now - start
                }
            }
            waiting.result()
        }
        return lockedAfter
    }

    @Test func pulsesBridgeAStalledStream() throws {
        #expect(try timeOfLock(streamsStalling: .seconds(10), datagramLoss: 1) == nil)
    }

    /// TCP repeats a lost packet ever more slowly, so the stream is stalled for longer than the blackout.
    @Test(arguments: [1, 25, 90]) func aBlackoutOfSixteenTenthsOfASecondNeverLocks(roundTrip: Int) throws {
        try withCouple(items: []) { couple throws in
            couple.lan.delay = .microseconds(500 * roundTrip)
            try couple.visit { visit in
                for phase in 0..<12 {
                    couple.world.pass(.milliseconds(2100 + 47 * phase))
                    (couple.lan.datagramLoss, couple.lan.streamsStallUntil) = (100, couple.world.now + .seconds(3.2))
                    couple.world.pass(.seconds(1.6))
                    couple.lan.datagramLoss = 0
                }
                #expect(visit.lockReason == nil)
            }
        }
    }

    @Test func withoutPulsesTheStreamAloneDecides() throws {
        #expect(try timeOfLock(streamsStalling: .milliseconds(900), datagramLoss: 100) == nil)
        #expect(try #require(try timeOfLock(streamsStalling: .seconds(10), datagramLoss: 100)) <= .seconds(2))
    }

    @Test func pulsesDoNotMakeUpForADeadStream() throws {
        let time = try #require(try timeOfLock(streamsStalling: .seconds(60), datagramLoss: 0))
        #expect(time > .seconds(14) && time <= .seconds(15))
    }

    @Test(arguments: ["lock", "ban"]) func noStallHoldsBackALockOrABanOnExport(deed: String) throws {
        try withCouple { couple throws in
            let ben = couple.ben.start { (try $0.open().waitUntilLocked(), couple.world.now) }
            try couple.ana.run { run in
                let visit = try run.open()
                couple.world.pass(.seconds(1))
                couple.lan.streamsStallUntil = couple.world.now + .seconds(60)
                couple.world.pass(.seconds(3))
                #expect(try visit.status().roundTrip > .seconds(2))
                let time = couple.world.now
                if deed == "lock" {
                    visit.lock(because: .you)
                } else {
                    try visit.setExport(allowed: false, cancellation: Cancellation())
                }
                let (reason, lockedAt) = try ben.result().get()
                #expect(reason == .partnerSilent && lockedAt > time && lockedAt <= time + .seconds(2))
            }
        }
    }

    @Test(arguments: [1, 700]) func noBacklogHoldsBackABanOnExport(delay: Int) throws {
        try withCouple { couple throws in
            couple.lan.rate = 500_000
            let ben = couple.ben.start { run in
                let visit = try run.open()
                while (try? visit.status().options.allowsExport) == true { couple.world.pass(.milliseconds(10)) }
                return (time: couple.world.now, lock: visit.lockReason)
            }
            try couple.ana.run { run in
                let visit = try run.open()
                try visit.add("film-4000000")
                couple.world.pass(.seconds(2))
                couple.lan.delay = .milliseconds(delay)
                let time = couple.world.now
                try visit.setExport(allowed: false, cancellation: Cancellation())
                let stopped = try ben.result().get()
                #expect(stopped.time > time && stopped.time <= time + .milliseconds(2010))
                #expect(stopped.lock == (delay == 1 ? nil : .partnerSilent))
            }
        }
    }

    @Test func pulsesGoOnOnceABanOnExportHasArrived() throws {
        try withCouple { couple throws in
            try couple.visit { visit in
                try visit.setExport(allowed: false, cancellation: Cancellation())
                couple.world.pass(.seconds(1))
                couple.lan.streamsStallUntil = couple.world.now + .seconds(5)
                couple.world.pass(.seconds(6))
                #expect(visit.lockReason == nil)
            }
        }
    }

    @Test func aSlowFlushAndAnOpenQuestionLockNothing() throws {
        try withCouple { couple throws in
            for host in [couple.ana, couple.ben] { (host.drive.flushTime, host.timeout) = (.seconds(5), .seconds(120)) }
            couple.ben.answer = { _ in nil }
            try couple.visit { visit in
                try visit.add("c-70000")
                #expect(code { try visit.requestMount(cancellation: Cancellation()) } == "no-answer")
            }
        }
    }

    @Test func idlenessLocksAfterAWarningAndActivityPutsItOff() throws {
        try withCouple { couple throws in
            let waiting = couple.ben.start { try $0.open().waitUntilLocked() }
            try couple.ana.run { run in
                let visit = try run.open(idleLimit: .seconds(60))
                couple.world.pass(.seconds(50))
                #expect(couple.ana.notices.contains("idle") && couple.ben.notices.contains("partner-idle"))
                visit.noteActivity()
                let lastActivity = couple.world.now
                #expect(visit.waitUntilLocked() == .idle)
                #expect((60..<61).contains((couple.world.now - lastActivity).components.seconds))
            }
            #expect(try waiting.result().get() == .partnerLeft)
        }
    }

    @Test(arguments: 0..<8) func oneBlockedDirectionStillConnects(seed: Int) throws {
        try withCouple(seed: seed) { couple throws in
            couple.ana.refusesCallers = true
            #expect(try couple.names().count == 2)
            couple.ben.refusesCallers = true
            #expect(couple.failures { try $0.open() } == ["not-found", "not-found"])
        }
    }

    @Test func threeCouplesFindTheirOwnPartners() throws {
        try withCouple(items: ["first-1"]) { first in
            let couples = try [first] + ["second-1", "third-1"].map { try Couple(first.lan, items: [$0]) }
            let runs = couples.flatMap { [$0.ana, $0.ben] }.map { host in
                host.start { run in
                    let names = try run.open().checkedNames()
                    first.world.pass(.seconds(1))
                    return names
                }
            }
            #expect(
                try runs.map { try $0.result().get() } == ["first-1", "second-1", "third-1"].flatMap { [[$0], [$0]] })
        }
    }
}

func code(of body: () throws -> Void) -> String? {
    do {
        try explained(body)
        return nil
    } catch {
        return error.code
    }
}
