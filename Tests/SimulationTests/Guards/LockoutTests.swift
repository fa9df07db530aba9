import Testing

@testable import PairSafe

private func withOwner(_ body: @escaping (Host, World) throws -> Void) throws {
    try withCouple(items: []) { try body($0.ana, $0.world) }
}

extension Host {
    fileprivate func guess(times: Int) throws {
        for _ in 0..<times { try require(attempt(Secrets.wrong) == "wrong-passphrase", "a guess was not judged") }
    }
}

@Suite struct LockoutTests {
    @Test func theWaitsGrowAndTheOwnerHearsOfEveryGuess() throws {
        try withOwner { ana, world in
            try ana.guess(times: 4)
            for seconds in [30, 60, 300, 900, 3600] {
                try ana.guess(times: 1)
                world.pass(.seconds(seconds - 1))
                #expect(ana.attempt(Secrets.owner) == "locked-out")
                world.pass(.seconds(1))
            }
            let failures = try ana.failures()
            #expect(failures.count == 9 && failures.dates.count == 9 && !failures.isIncomplete)
            #expect(failures.dates.last.map { (3600...3601).contains(world.date - $0) } == true)
            #expect(try ana.failures().count == 0)
            try ana.guess(times: 4)
            #expect(ana.attempt(Secrets.owner) == holiday)
        }
    }

    @Test func theRightPassphraseBuysNoMoreGuessesAtThePIN() throws {
        try withOwner { ana, world in
            try ana.setPINs()
            #expect(ana.attempt(Secrets.owner) == "pin-needed")
            for _ in 0..<5 { #expect(ana.attempt(Secrets.owner, pin: Secrets.wrongPIN) == "wrong-pin") }
            #expect(ana.attempt(Secrets.owner, pin: Secrets.pin) == "locked-out")
            world.pass(.seconds(30))
            #expect(try ana.failures().count == 5)
        }
    }

    @Test func aRebootStartsTheWaitAgain() throws {
        try withOwner { ana, world in
            try ana.guess(times: 5)
            world.pass(.seconds(20))
            ana.drive.cutPower(in: world)
            ana.reboot()
            world.pass(.seconds(29))
            #expect(ana.attempt(Secrets.owner) == "locked-out")
            world.pass(.seconds(1))
            #expect(ana.attempt(Secrets.owner) == holiday)
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut]) func aGuessThatWasHashedIsCounted(_ mishap: Mishap) throws {
        try atEveryStep(of: mishap) { couple, arm in
            try couple.ana.guess(times: 3)
            arm(couple.ana)
            let guess = couple.ana.start(with: Secrets.wrong) { _ in }
            guess.life.work = []
            guess.result()
            let failures = try couple.ana.failures()
            let least = guess.life.work?.contains("argon2id") == true ? 4 : 3
            try require((least...4).contains(failures.count) && !failures.isIncomplete, "\(failures)")
            return guess.life
        }
    }

    @Test func guessesMadeAtOnceGetFiveVerdicts() throws {
        try withOwner { ana, _ in
            ana.computer.hashTime = .milliseconds(400)
            let codes = (0..<12).map { _ in ana.start(with: Secrets.wrong) { _ in } }.map { $0.failure?.code }
            #expect(codes.count { $0 == "wrong-passphrase" } == 5 && codes.count { $0 == "locked-out" } == 7)
        }
    }

    @Test func aFullDiskStillCountsAndStillLetsTheOwnerIn() throws {
        try withOwner { ana, _ in
            ana.drive.isFull = true
            try ana.guess(times: 2)
            #expect(try ana.failures().count == 2)
        }
    }

    @Test func whatCannotBeCountedIsNotJudgedAndALostRecordIsReported() throws {
        try withOwner { ana, _ throws in
            ana.drive.change((ana.drive.root, "attempts", nil))
            ana.drive.isFull = true
            #expect([Secrets.wrong, Secrets.owner].allSatisfy { ana.attempt($0) == "attempt-not-counted" })
            ana.drive.isFull = false
            #expect(try [ana.failures(), ana.failures()].map(\.isIncomplete) == [true, false])
        }
    }

    @Test func aDecoyHearsOfEachGuessOnceAndResetsNothing() throws {
        try withOwner { ana, world in
            try ana.setDuressAndDecoy()
            try ana.guess(times: 4)
            #expect(try [ana.failures(Secrets.decoy), ana.failures(Secrets.decoy)].map(\.count) == [4, 0])
            try ana.guess(times: 1)
            #expect([Secrets.decoy, Secrets.duress].allSatisfy { ana.attempt($0) == "locked-out" })
            world.pass(.seconds(30))
            #expect(try ana.failures().count == 5)
        }
    }
}
