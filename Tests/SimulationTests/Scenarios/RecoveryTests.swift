import PairSafeStore
import Testing

@testable import PairSafe

private let photos = ["a-0", "b-700", "c-70000"]
private let kinds = [SafeOptions(), SafeOptions(isStrict: true)]

extension Host {
    fileprivate func backupStates() throws -> [BackupInfo.State] {
        try run { run in
            let machine = try run.machine()
            return try machine.backups(of: Machine(machine).safes[0]).map(\.state)
        }
    }
}

extension Couple {
    fileprivate func rekey() throws { try visit { try $0.rekey(cancellation: Cancellation()) } }

    fileprivate func offer() throws -> AddReport? {
        var report: AddReport?
        try visit { report = try $0.offerRecoveredItems(cancellation: Cancellation()) }
        return report
    }
}

@Suite struct RecoveryTests {
    @Test(arguments: kinds, [false, true]) func aWipedMachineComesBackAfterARekey(_ kind: SafeOptions, _ keysOnly: Bool)
        throws
    {
        try withCouple(items: photos, options: kind) { couple in
            try couple.rekey()
            try couple.visit { try $0.add("d-50") }
            let stick = try couple.ana.backUp(keysOnly: keysOnly)
            couple.ana = try couple.ana.wiped(restoring: stick)
            #expect(try couple.ana.run { try $0.heldItems().count } == (keysOnly ? 0 : 4))
            couple.forgetEvents()
            #expect(try couple.names() == Set(photos + ["d-50"]))
            #expect(couple.ben.words.count == 1)
        }
    }

    @Test func aRenameSurvivesEvenIfThePartnerLostItToo() throws {
        try withCouple(items: ["a-100"]) { couple in
            let bensOldFiles = couple.ben.copy()
            try couple.visit { visit in
                _ = try visit.rename([(visit.item("a-100"), Array("z-100".utf8))], cancellation: Cancellation())
            }
            couple.ana = try couple.ana.wiped(restoring: couple.ana.backUp())
            couple.ben = bensOldFiles
            try couple.visit { visit throws in #expect(try visit.items().map(\.name) == [Array("z-100".utf8)]) }
        }
    }

    @Test func thePartnerIsToldOnceAndAgainAfterARekey() throws {
        try withCouple { couple in
            let stick = try couple.ana.backUp()
            try couple.syncClosed()
            try couple.syncClosed()
            #expect(couple.ben.notices.count { $0 == "partner-backup" } == 1)
            #expect(try couple.ben.safes().map(\.partnerHasBackup) == [true])
            #expect(try couple.ana.safes().map(\.partnerHasBackup) == [false])
            try couple.rekey()
            try couple.syncClosed()
            #expect(try couple.ben.safes().map(\.partnerHasBackup) == [false])
            try couple.ana.run { try stick.write($0) }
            try couple.syncClosed()
            #expect(couple.ben.notices.count { $0 == "partner-backup" } == 2)
        }
    }

    @Test func eachChangeMakesABackupStalerEvenAcrossAMove() throws {
        try withCouple { couple in
            _ = try couple.ana.backUp()
            #expect(try couple.ana.backupStates() == [.current])
            try couple.visit { try $0.add("c-10") }
            #expect(try couple.ana.backupStates() == [.itemsChanged])
            let code = try couple.ana.run { try Machine($0.machine()).recoveryCode()?.text }
            couple.ana = try couple.move(couple.ana)
            #expect(try couple.ana.run { try Machine($0.machine()).recoveryCode()?.text } == code)
            _ = try couple.names()
            #expect(try couple.ana.backupStates() == [.needsReattach])
            try couple.rekey()
            #expect(try couple.ana.backupStates() == [.rekeyed])
        }
    }

    @Test func aBackupFromBeforeAMoveNeedsReattaching() throws {
        try withCouple(items: photos) { couple in
            let stick = try couple.ana.backUp(keysOnly: true)
            couple.ben = try couple.move(couple.ben)
            _ = try couple.names()
            couple.ana = try couple.ana.wiped(restoring: stick)
            (couple.ana.timeout, couple.ben.timeout) = (.seconds(1), .seconds(1))
            #expect(couple.failures { try $0.open() } == ["not-found", "not-found"])
            (couple.ana.timeout, couple.ben.timeout) = (.seconds(6), .seconds(6))
            try couple.both { try $0.machine().pair(reattach: true, call: $0.call) }
            #expect(try couple.names() == Set(photos))
        }
    }

    @Test func aBackupFromBeforeARekeyOpensNothingAndSaysSo() throws {
        try withCouple { couple in
            let stick = try couple.ana.backUp()
            try couple.rekey()
            couple.ana = try couple.ana.wiped(restoring: stick)
            #expect(couple.failures { try $0.open() } == ["old-half", "old-half"])
        }
    }

    @Test func aRestoreUndoesNeitherARekeyNorTheShuttingOutOfAMachine() throws {
        try withCouple { couple in
            let (stick, thief) = (try couple.ana.backUp(), couple.ben.copy())
            couple.ben = try couple.move(couple.ben)
            try couple.rekey()
            try couple.ana.run { try stick.restore($0) }
            #expect(couple.ana.notices.contains("old-half"))
            #expect(couple.ana.files(in: "/half-").count == 1)
            #expect(try couple.names() == ["a-100", "b-5000"])
            couple.ben = thief
            (couple.ana.timeout, thief.timeout) = (.seconds(1), .seconds(1))
            #expect(couple.failures { try $0.open() } == ["not-found", "not-found"])
        }
    }

    @Test func aDestroyedSafeAndItsForgottenPartnerStayGone() throws {
        try withCouple { couple in
            let stick = try couple.ana.backUp()
            try couple.ana.run { try $0.machine().unpair("ben") }
            try couple.syncClosed()
            try couple.ana.run { try stick.restore($0) }
            #expect(couple.ana.notices.contains("not-revived"))
            #expect(try couple.ana.safes().isEmpty && couple.ana.partners().isEmpty)
            #expect(couple.ana.files(in: "/safes/").isEmpty)
        }
    }

    @Test(arguments: [nil, false, true]) func aDiscardedDropStaysSoAfterAMoveOrARestore(keysOnly: Bool?) throws {
        try withCouple(items: []) { couple in
            try couple.ana.drop("ticket-700")
            try couple.syncClosed()
            try couple.ana.run { try $0.machine().discardDrops(in: Machine($0.machine(holdingHome: false)).safes[0]) }
            couple.ana =
                try keysOnly.map { try couple.ana.wiped(restoring: couple.ana.backUp(keysOnly: $0)) }
                ?? couple.move(couple.ana)
            try couple.visit { visit throws in #expect(try visit.drops().isEmpty) }
            #expect(try couple.names().isEmpty && couple.ben.files(in: "inbox/items").isEmpty)
        }
    }

    @Test func theSecretCountsAsOldFromARekeyUntilThePersonDecides() throws {
        try withCouple { couple in
            func isOld() throws -> Bool { try couple.ana.run { try $0.machine().isBackupSecretOld() } }
            couple.ana = try couple.ana.wiped(restoring: couple.ana.backUp())
            #expect(try !isOld())
            try couple.rekey()
            #expect(try isOld())
            _ = try couple.ana.backUp()
            #expect(try !isOld())
        }
    }

    @Test func thePartnersBackupIsRefused() throws {
        try withCouple { couple in
            let stick = try couple.ana.backUp()
            #expect(couple.ben.start { try stick.restore($0) }.failure?.code == "other-half")
            #expect(couple.ben.files(in: "/half-").count == 1)
        }
    }

    @Test func aRestoreKeepsNewItemsAndRemovals() throws {
        try withCouple { couple in
            let stick = try couple.ana.backUp()
            try couple.visit { visit in
                try visit.remove("a-100")
                try visit.add("c-10")
            }
            let report = try couple.ana.run { try stick.restore($0) }
            #expect((report.safes, report.items, report.removed) == (0, 0, 1))
            #expect(try couple.offer() == nil)
            #expect(try couple.names() == ["b-5000", "c-10"])
        }
    }

    @Test(arguments: kinds, [false, true]) func removedItemsComeAsNewOnes(_ kind: SafeOptions, _ isWiped: Bool) throws {
        try withCouple(items: photos, options: kind) { couple in
            let stick = try couple.ana.backUp()
            var old: [Item] = []
            try couple.visit { visit in
                old = [try visit.item("a-0"), try visit.item("c-70000")]
                try visit.remove(old, cancellation: Cancellation())
            }
            if isWiped {
                couple.ana = try couple.ana.wiped(restoring: stick, removed: true)
            } else {
                try couple.rekey()
                try couple.ana.run { try stick.restore($0, removed: true) }
            }
            var asked: [String] = []
            couple.ben.answer = { question in
                if question.topic == .restore { asked.append(question.text) }
                return .yes
            }
            #expect(try couple.offer()?.added == 2)
            #expect(asked.count == 1 && asked[0].hasSuffix("a-0, c-70000. Allow all 2?"))
            #expect(try couple.names() == Set(photos))
            try couple.visit { visit throws in
                let new = [try visit.item("a-0"), try visit.item("c-70000")]
                #expect(Set(new.map(\.id)).isDisjoint(with: old.map(\.id)))
                #expect(new.map(\.modified) == old.map(\.modified))
            }
            #expect(couple.ana.files(in: "/recovered/").isEmpty)
        }
    }

    @Test(arguments: kinds, 0...1) func eitherNoKeepsThemRemoved(_ kind: SafeOptions, _ side: Int) throws {
        try withCouple(options: kind) { couple in
            let stick = try couple.ana.backUp()
            try couple.visit { try $0.remove("a-100") }
            try couple.ana.run { try stick.restore($0, removed: true) }
            [couple.ana, couple.ben][side].answer = { $0.topic == .restore ? .no : .yes }
            #expect(try couple.offer()?.added == 0)
            #expect(!couple.ben.notices.contains("read"))
            #expect(try couple.names() == ["b-5000"])
            #expect(couple.ana.files(in: "/recovered/").isEmpty)
        }
    }

    @Test func anyCutOrChangeIsRefusedBeforeAnythingIsWritten() throws {
        try withCouple(items: photos) { couple in
            let (stick, new) = (try couple.ana.backUp(), Host("ana", on: couple.lan))
            let (whole, chunkEnd) = (stick.bytes, 75 + 65_552)
            let places = Array(0...80) + [chunkEnd - 1, chunkEnd, chunkEnd + 1, whole.count - 16, whole.count - 1]
            let changed = places.map { place in
                var bytes = whole
                bytes[place] ^= 1
                return bytes
            }
            for bytes in changed + places.map({ Array(whole[..<$0]) }) + [whole + [0], whole + whole] {
                stick.bytes = bytes
                #expect(new.start { try stick.restore($0) }.failure?.kind == .damaged)
            }
            #expect(new.drive.files().isEmpty)
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk]) func restoringAgainAlwaysFinishes(_ mishap: Mishap) throws {
        try withCouple(items: ["a-0", "b-700"]) { couple in
            let (stick, blank) = (try couple.ana.backUp(), Host("ana", on: couple.lan))
            try blank.run { _ = try $0.machine() }
            var (step, wasStruck) = (0, true)
            while wasStruck {
                step += 1
                let new = blank.copy()
                new.nextFate = (mishap, step)
                let attempt = new.start { try stick.restore($0, removed: true) }
                let isDone = attempt.failure == nil
                (wasStruck, new.drive.isFull) = (attempt.life.wasStruck, false)
                if !isDone || wasStruck { try new.run { try stick.restore($0, removed: true) } }
                new.drive.cutPower(in: couple.world)
                try require(try new.run { try $0.heldItems().count } == 2, "step \(step): items are gone")
                let (safe, backups) = try new.run { run in
                    let machine = try run.machine(holdingHome: false)
                    let safe = Machine(machine).safes[0]
                    return (safe.state, try machine.backups(of: safe).map(\.state))
                }
                try require(safe == .ready && backups == [.current], "step \(step): \(safe), \(backups)")
                couple.ana = new
            }
            #expect(step > 30)
            #expect(try couple.names() == ["a-0", "b-700"])
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk]) func noBackupExistsUnknown(_ mishap: Mishap) throws {
        try withCouple { couple in
            var (step, wasStruck) = (0, true)
            while wasStruck {
                step += 1
                let (host, stick) = (couple.ana.copy(), Stick())
                host.nextFate = (mishap, step)
                let attempt = host.start { try stick.write($0) }
                attempt.result()
                (wasStruck, host.drive.isFull) = (attempt.life.wasStruck, false)
                let states = try host.backupStates()
                try require(stick.bytes.isEmpty ? states != [.current] : !states.isEmpty, "step \(step): \(states)")
            }
            #expect(step > 10)
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut]) func anInterruptedOfferAddsEachItemOnce(_ mishap: Mishap) throws {
        try withCouple { couple in
            let stick = try couple.ana.backUp()
            try couple.visit { try $0.remove("a-100") }
            try couple.ana.run { try stick.restore($0, removed: true) }
            let (ana, ben) = (couple.ana, couple.ben)
            var (step, wasStruck) = (0, true)
            while wasStruck {
                step += 1
                (couple.ana, couple.ben) = (ana.copy(), ben.copy())
                let waiting = couple.ben.start { try $0.open().waitUntilLocked() }
                let attempt = couple.ana.start { [step] run in
                    let visit = try run.open()
                    run.life.fate = (mishap, step)
                    return try visit.offerRecoveredItems(cancellation: Cancellation())
                }
                _ = (attempt.result(), waiting.result())
                wasStruck = attempt.life.wasStruck
                try couple.visit { visit in
                    _ = try visit.offerRecoveredItems(cancellation: Cancellation())
                    try require(try visit.checkedNames() == ["a-100", "b-5000"], "step \(step): the items differ")
                }
            }
            #expect(step > 10)
        }
    }
}
