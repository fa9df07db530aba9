import Testing

@testable import PairSafe

@Suite struct DuressTests {
    private static let secrets = [[Secrets.duress, Secrets.pin], [Secrets.owner, Secrets.duressPIN]]

    @Test(arguments: [false, true]) func anAttemptDoesTheSameWorkWhateverIsSet(isBound: Bool) throws {
        try withCouple { couple in
            let plain = couple.ana
            try plain.change {
                try $0.setPIN(PIN(Secrets.pin))
                try $0.setBoundToTPM(isBound, passphrase: Passphrase(Secrets.owner), others: [])
            }
            let guarded = plain.copy()
            guarded.pin = Secrets.pin
            try guarded.setPINs()
            try guarded.setDuressAndDecoy()
            try guarded.decoy.setPINs()

            func work(on host: Host, _ passphrase: String, _ pin: String) -> [String] {
                let attempt = host.copy().start(with: passphrase, pin: pin) { _ in }
                attempt.life.work = []
                let message = attempt.failure?.message ?? "in"
                return (attempt.life.work ?? []) + [message]
            }
            for (passphrase, pin, hashes) in [
                (Secrets.wrong, Secrets.pin, 1), (Secrets.owner, Secrets.wrongPIN, 2), (Secrets.owner, Secrets.pin, 2),
            ] {
                let expected = work(on: plain, passphrase, pin)
                #expect(expected.count { $0 == "argon2id" } == hashes && expected.contains("flush"))
                #expect(work(on: guarded, passphrase, pin) == expected)
            }
            let success = work(on: plain, Secrets.owner, Secrets.pin)
            #expect(work(on: guarded, Secrets.decoy, Secrets.pin) == success)
            let isSlow = { (step: String) in ["argon2id", "chip", "in"].contains(step) }
            for secrets in Self.secrets {
                #expect(work(on: guarded, secrets[0], secrets[1]).filter(isSlow) == success.filter(isSlow))
            }
            #expect(try plain.drive.node("key").bytes.count == guarded.drive.node("key").bytes.count)
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk], secrets)
    func pullingThePlugLeavesAllOrNothing(_ mishap: Mishap, _ secrets: [String]) throws {
        try atEveryStep(of: mishap) { ana in
            try ana.setPINs()
            try ana.setDuressAndDecoy()
        } _: { couple, arm in
            let ana = couple.ana
            let (before, files) = (ana.rootFolders, ana.files(in: "/").count)
            arm(ana)
            let attempt = ana.start(with: secrets[0], pin: secrets[1]) { _ in }
            attempt.result()
            ana.drive.isFull = false

            if ana.copy().attempt(Secrets.owner, pin: Secrets.pin) == holiday {
                try require(mishap != .fullDisk && attempt.failure != nil, "the halves were saved")
                try require(ana.files(in: "/").count == files, "files went before the key did")
            } else {
                try require(ana.copy().attempt(Secrets.decoy) == "wrong-passphrase", "the decoy lives")
            }
            try require(ana.attempt(secrets[0], pin: secrets[1]) == empty, "the secret opens no empty machine")
            try require(ana.rootFolders.count == 1 && ana.rootFolders.isDisjoint(with: before), "old files remain")
            return attempt.life
        }
    }

    @Test func aSlowCleanUpDoesNotHoldUpTheAnswer() throws {
        try withCouple { couple in
            let ana = couple.ana
            try ana.setDuressAndDecoy()
            let items = try ana.drive.place(ana.files(in: "/half-")[0].path).folder
            for number in 0..<40 { items.entries["half-\(number)"] = Drive.Node(isFolder: false) }
            ana.drive.flushTime = .milliseconds(20)
            let start = couple.world.now
            #expect(ana.attempt(Secrets.duress) == empty)
            #expect(couple.world.now - start < .seconds(1) && !ana.files(in: "/half-").isEmpty)
            for _ in 0..<5 { ana.attempt(Secrets.duress) }
            #expect(ana.rootFolders.count == 1)
        }
    }

    @Test func duressWorksWhileAnotherCommandHoldsTheHomeWhichCannotUndoIt() throws {
        try withCouple { couple in
            let ana = couple.ana
            try ana.setDuressAndDecoy()
            let change = ana.start { run in
                let machine = try run.machine()
                try require(ana.attempt(Secrets.duress) == empty, "duress did not work")
                try machine.setDuressPassphrase(Passphrase(Secrets.wrong))
            }
            #expect(change.failure?.code == "damaged")
            #expect([Secrets.owner, Secrets.wrong].allSatisfy { ana.attempt($0) == "wrong-passphrase" })
        }
    }

    @Test func aWatchFallsSilent() throws {
        try withCouple { couple in
            let ana = couple.ana
            try ana.setDuressAndDecoy()
            let watch = ana.start { try $0.machine(holdingHome: false).watch(with: nil, call: $0.call) }
            couple.world.pass(.seconds(1))
            #expect(ana.attempt(Secrets.duress) == empty)
            couple.world.pass(.seconds(1))
            couple.forgetEvents()
            #expect(couple.ben.start { try $0.machine().sync(with: nil, call: $0.call) }.failure?.kind == .notFound)
            couple.world.pass(.seconds(20))
            #expect(ana.events.isEmpty)
            watch.life.cancellation.cancel()
            #expect(watch.failure?.kind == .cancelled)
        }
    }

    @Test func aKeyFileFromTheMiddleOfAWipeDoesNotEmptyTheMachineAgain() throws {
        try withCouple { couple in
            let ana = couple.ana
            try ana.setPINs()
            try ana.setDuressAndDecoy()
            #expect(ana.attempt(Secrets.duress) == "pin-needed")
            let early = try ana.drive.node("key").bytes
            ana.passphrase = Secrets.duress
            try couple.both { try $0.machine().pair(reattach: false, call: $0.call) }
            try ana.drive.node("key").bytes = early
            #expect(try ana.partners().count == 1)
        }
    }

    @Test func thePartnerFindsNobodyAndLosesNothing() throws {
        try withCouple { couple in
            try couple.ana.setDuressAndDecoy()
            couple.ana.passphrase = Secrets.duress
            #expect(couple.failures { try $0.open(nil) } == ["no-partner", "not-found"])
            #expect(try couple.ben.safes().map(\.state) == [.ready])
        }
    }

    @Test func aMoveCarriesBothPINsUnlessTheNewMachineHasOne() throws {
        try withCouple { couple in
            try couple.ana.setPINs()
            let (twin, guarded) = (couple.ana.copy(), Host("ana", on: couple.lan))
            let new = try couple.move(couple.ana)
            #expect(
                [nil, Secrets.pin, Secrets.duressPIN].map { new.attempt(Secrets.owner, pin: $0) } == [
                    "pin-needed", holiday, empty,
                ])

            try guarded.change { try $0.setPIN(PIN(Secrets.wrongPIN)) }
            (twin.pin, guarded.pin) = (Secrets.pin, Secrets.wrongPIN)
            #expect(try couple.move(twin, to: guarded).notices.contains("pin-kept"))
            #expect(guarded.attempt(Secrets.owner, pin: Secrets.wrongPIN) == holiday)
        }
    }
}
