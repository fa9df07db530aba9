import PairSafe
import Testing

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
            let remaining = isDecoyMoving ? ana : ana.decoy
            #expect(try !remaining.run { try $0.machine().guards().hasDecoy })
            _ = try couple.move(remaining)
            #expect(ana.drive.files().isEmpty)
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut]) func anInterruptedErasureIsFinishedByTheOther(_ mishap: Mishap) throws {
        try atEveryStep(of: mishap) { couple, arm in
            let ana = couple.ana
            try ana.setDuressAndDecoy()
            let new = Host("ana", on: couple.lan)
            new.timeout = .seconds(1)
            arm(ana)
            let (sender, receiver) = couple.startMove(from: ana, to: new)
            _ = (sender.result(), receiver.result())
            try require(ana.attempt(Secrets.decoy) == empty, "the decoy is harmed")
            let isHere = ana.attempt(Secrets.owner) == holiday
            try require(ana.rootFolders.count == (isHere ? 2 : 1), "the folders are \(ana.rootFolders)")
            try require(isHere || new.attempt(Secrets.owner) == holiday, "the safe is nowhere")
            return sender.life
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
