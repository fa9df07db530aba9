import PairSafeCrypto
import PairSafeStore
import Testing

@testable import PairSafe

@Suite struct DecoyTests {
    @Test func nothingThatADecoyDoesTouchesTheOwner() throws {
        try withCouple { couple in
            let (ana, decoy) = (couple.ana, couple.ana.decoy)
            let files = ana.files(in: "/").map { ($0.path, $0.node.bytes) }
            try ana.setDuressAndDecoy()
            #expect(try decoy.run { try $0.machine().guards() } == couple.ben.run { try $0.machine().guards() })
            try decoy.change { machine in
                try machine.setDuressPassphrase(Passphrase(Secrets.owner))
                try machine.setDecoy(Passphrase(Secrets.duress))
                #expect(try machine.guards().hasDecoy && machine.guards().hasDuressPassphrase)
                try machine.setDuressPassphrase(nil)
                try machine.clearDecoy()
                try machine.setBoundToTPM(true, passphrase: Passphrase(Secrets.decoy), others: [])
                try machine.destroyAll()
            }
            try decoy.setPINs()
            #expect(decoy.attempt(Secrets.decoy, pin: Secrets.duressPIN) == empty)
            #expect(try files.allSatisfy { try ana.drive.node($0).bytes == $1 } && ana.rootFolders.count == 2)
            ana.computer.chip = 2
            #expect([Secrets.owner, Secrets.duress].map { ana.attempt($0) } == [holiday, empty])
        }
    }

    @Test func noPassphraseCanBeChangedToAnothers() throws {
        try withCouple { couple in
            let ana = couple.ana
            try ana.setDuressAndDecoy()
            func change(_ host: Host, to new: String) -> String? {
                host.start { try $0.machine().changePassphrase(from: Passphrase(host.passphrase), to: Passphrase(new)) }
                    .failure?.code
            }
            #expect([Secrets.duress, Secrets.decoy].allSatisfy { change(ana, to: $0) == "secret-taken" })
            #expect([Secrets.duress, Secrets.owner].allSatisfy { change(ana.decoy, to: $0) == "secret-taken" })
            #expect(change(ana.decoy, to: Secrets.wrong) == nil)
            // Each of the decoy's changes tested a guess at the owner's passphrase.
            #expect(try [ana.failures(Secrets.wrong), ana.failures()].map(\.count) == [0, 3])
            #expect(ana.attempt(Secrets.owner) == holiday)
        }
    }

    @Test(arguments: [false, true]) func aMoveErasesOnlyTheRootThatMoved(isDecoyMoving: Bool) throws {
        try withCouple { couple in
            let ana = couple.ana
            try ana.setDuressAndDecoy()
            _ = try couple.move(isDecoyMoving ? ana.decoy : ana)
            #expect(ana.rootFolders.count == 1)
            #expect(ana.attempt(Secrets.owner) == (isDecoyMoving ? holiday : "wrong-passphrase"))
            #expect(ana.attempt(Secrets.decoy) == (isDecoyMoving ? "wrong-passphrase" : empty))
            #expect(ana.copy().attempt(Secrets.duress) == (isDecoyMoving ? empty : "wrong-passphrase"))
            guard isDecoyMoving else { return }
            try ana.change { try $0.clearDecoy() }
            _ = try couple.move(ana)
            #expect(ana.drive.files().isEmpty)
        }
    }

    @Test func aFolderThatIsAwayKeepsItsSlot() throws {
        try withCouple { couple in
            let (ana, root) = (couple.ana, couple.ana.drive.root)
            let own = String(ana.rootFolders.joined())
            try ana.setDuressAndDecoy()
            let decoys = String(ana.rootFolders.filter { $0 != own }.joined())

            var away = root.entries.removeValue(forKey: decoys)
            let replacing = ana.start { try $0.machine().setDecoy(Passphrase(Secrets.wrong)) }.failure
            let binding = ana.start {
                try $0.machine().setBoundToTPM(true, passphrase: Passphrase(Secrets.owner), others: [])
            }.failure
            #expect(replacing?.code == "decoy-exists" && binding?.code == "wrong-secret")
            root.entries[decoys] = away

            away = root.entries.removeValue(forKey: own)
            _ = try couple.move(ana.decoy)
            root.entries[own] = away
            #expect(ana.attempt(Secrets.owner) == holiday)
        }
    }

    @Test func onAFullDiskADecoysDuressPINMakesRoom() throws {
        try withCouple { couple in
            let (ana, own) = (couple.ana, couple.ana.rootFolders)
            try ana.setDuressAndDecoy()
            try ana.decoy.setPINs()
            ana.drive.isFull = true
            ana.attempt(Secrets.decoy, pin: Secrets.duressPIN)
            #expect(ana.rootFolders == own && ana.attempt(Secrets.owner) == holiday)
            ana.drive.isFull = false
            #expect(ana.attempt(Secrets.decoy, pin: Secrets.duressPIN) == empty)
        }
    }

    @Test func nothingIsBoundToAChipWhoseAnswersVary() throws {
        try withCouple { couple in
            let ana = couple.ana
            ana.computer.isChipSteady = false
            let binding = ana.start {
                try $0.machine().setBoundToTPM(true, passphrase: Passphrase(Secrets.owner), others: [])
            }
            #expect(binding.failure?.code == "no-tpm" && ana.attempt(Secrets.owner) == holiday)
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut]) func anInterruptedErasureIsFinishedByTheOther(_ mishap: Mishap) throws {
        try atEveryStep(of: mishap) {
            try $0.setDuressAndDecoy()
        } _: { couple, arm in
            let ana = couple.ana
            arm(ana)
            let erasure = ana.start { run in
                let passphrase = Array(Secrets.owner.utf8).withUnsafeBytes { Secret(copying: $0) }
                let (_, keySlot, store, _) = try Admission.judging(passphrase, at: run.environment.home).enter(
                    for: "move")
                try keySlot.erase(holding: store.requireLock())
            }
            erasure.result()
            try require(ana.attempt(Secrets.decoy) == empty, "the decoy is harmed")
            let isHere = ana.attempt(Secrets.owner) == holiday
            try require(ana.rootFolders.count == (isHere ? 2 : 1), "the folders are \(ana.rootFolders)")
            return erasure.life
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk]) func noChangeOfGuardsLosesTheOwner(_ mishap: Mishap) throws {
        try atEveryStep(of: mishap) { couple, arm in
            let ana = couple.ana
            arm(ana)
            let change = ana.start { run in
                let machine = try run.machine()
                try machine.setDecoy(Passphrase(Secrets.decoy))
                try machine.setBoundToTPM(
                    true, passphrase: Passphrase(Secrets.owner), others: [Passphrase(Secrets.decoy)])
                try machine.setPIN(PIN(Secrets.pin))
                try machine.clearDecoy()
            }
            change.result()
            ana.drive.isFull = false
            try require(ana.attempt(Secrets.owner, pin: Secrets.pin) == holiday, "the owner is shut out")
            let decoy = ana.attempt(Secrets.decoy)
            try require([empty, "wrong-passphrase"].contains(decoy), "the decoy gives \(decoy)")
            try require(ana.rootFolders.count == (decoy == empty ? 2 : 1), "the folders are \(ana.rootFolders)")
            return change.life
        }
    }
}
