import Testing

@testable import PairSafe

private let photos = ["a-0", "b-700", "c-9000"]

/// Strikes each side in turn at each of its writes to disk or network, until a run gets through unharmed.
/// `scenario` arms a side just before the interrupted command, and returns that command's runs.
private func atEveryStep(
    _ mishap: Mishap, items: [String]? = photos,
    _ scenario: @escaping (Couple, _ arm: ([Host]) -> Void, _ finish: ([Life]) -> Void) throws -> Void
) throws {
    for side in 0...1 {
        var (step, wasStruck) = (0, true)
        while wasStruck {
            step += 1
            do {
                try World.run(seed: step * 2 + side) { world in
                    let couple = try Couple(Lan(world), items: items)
                    try scenario(couple) { hosts in
                        hosts[side].nextFate = (mishap, step)
                    } _: { lives in
                        wasStruck = lives.contains(where: \.wasStruck)
                        couple.lan.cutAt = nil
                        for life in lives { life.host.drive.isFull = false }
                    }
                }
            } catch {
                throw Violation("side \(side), step \(step): \(error)")
            }
        }
        #expect(step > 10, "the command took so few steps that it cannot have run")
    }
}

private func attempt(_ couple: Couple, _ body: @escaping (Run) throws -> Void) -> [Life] {
    let runs = [couple.ana.start(body), couple.ben.start(body)]
    for run in runs { run.result() }
    return runs.map(\.life)
}

@Suite struct InterruptionTests {
    @Test(arguments: Mishap.allCases) func pairingAgainAlwaysWorks(_ mishap: Mishap) throws {
        try atEveryStep(mishap, items: nil) { couple, arm, finish in
            (couple.ana, couple.ben) = (Host("ana", on: couple.lan), Host("ben", on: couple.lan))
            arm([couple.ana, couple.ben])
            finish(attempt(couple) { _ = try $0.machine().pair(reattach: false, call: $0.call) })
            let partners = try couple.both { try $0.machine().pair(reattach: false, call: $0.call).name }
            try require(partners == ["ben", "ana"], "paired with \(partners)")
            try couple.visit(creating: SafeOptions()) { _ in }
        }
    }

    @Test(arguments: Mishap.allCases) func creatingAgainAlwaysGivesOneSafe(_ mishap: Mishap) throws {
        try atEveryStep(mishap, items: nil) { couple, arm, finish in
            arm([couple.ana, couple.ben])
            finish(attempt(couple) { _ = try $0.create() })
            try couple.visit(creating: SafeOptions()) { try $0.add("b-700") }
            try require(try couple.names() == ["b-700"], "the item is gone")
            let counts = try couple.both { try $0.machine().store.state.safes.count }
            try require(counts == [1, 1], "there are \(counts) safes")
        }
    }

    @Test(arguments: Mishap.allCases) func movingAgainAlwaysFinishes(_ mishap: Mishap) throws {
        try atEveryStep(mishap) { couple, arm, finish in
            let (old, new) = (couple.ana, Host("ana", on: couple.lan))
            arm([old, new])
            let (sender, receiver) = couple.startMove(from: old, to: new)
            _ = (sender.result(), receiver.result())
            finish([sender.life, receiver.life])
            if try old.run({ try $0.isSetUp() }) { _ = try couple.move(old, to: new) }
            try require(old.drive.files().isEmpty, "the old machine keeps \(old.drive.files().map(\.path))")

            new.drive.cutPower(in: couple.world)
            let held = try new.run { try $0.heldItems().count }
            try require(held == photos.count, "the new machine holds \(held) items")
            couple.ana = new
            try require(try couple.names() == Set(photos), "items are gone")
        }
    }

    @Test(arguments: Mishap.allCases) func openingAgainAlwaysRelinksAndShutsOutTheOldCopy(_ mishap: Mishap) throws {
        try atEveryStep(mishap) { couple, arm, finish in
            let thief = couple.ana.copy()
            couple.ana = try couple.move(couple.ana)
            arm([couple.ana, couple.ben])
            finish(attempt(couple) { _ = try $0.open() })
            try require(try couple.names() == Set(photos), "items are gone")

            couple.ben.events = []
            couple.ana = thief
            (thief.timeout, couple.ben.timeout) = (.seconds(1), .seconds(1))
            let runs = [thief.start { try $0.open() }, couple.ben.start { try $0.open() }]
            try require(runs.map { $0.failure?.kind } == [.notFound, .notFound], "the old copy got in")
            try require(couple.ben.words.isEmpty, "ben was shown words again")
        }
    }

    @Test(arguments: Mishap.allCases) func rekeyingAgainAlwaysKeepsEveryItem(_ mishap: Mishap) throws {
        try atEveryStep(mishap) { couple, arm, finish in
            var expected = Set(photos)
            arm([couple.ana, couple.ben])
            let asker = couple.ana.start { run in
                let visit = try run.open()
                try visit.rekey(cancellation: Cancellation())
                try visit.add("d-50")
                expected.insert("d-50")
                try visit.sync()
            }
            let partner = couple.ben.start { try $0.open().waitUntilLocked() }
            _ = (asker.result(), partner.result())
            finish([asker.life, partner.life])
            try require(try couple.names().isSuperset(of: expected), "items are gone")

            for host in [couple.ana, couple.ben] {
                try host.copy().drop("ticket-700")
                let isUnfinished = host.files(in: "/half-").count > 1
                try require(!isUnfinished || host.notices.contains("rekey-unfinished"), "\(host.name) was not told")
            }
            try couple.visit { try $0.rekey(cancellation: Cancellation()) }
            try require(try couple.names().isSuperset(of: expected), "items are gone after the second rekey")
            for host in [couple.ana, couple.ben] {
                let halves = host.drive.files().filter { $0.path.contains("/half-") }.map(\.path)
                try require(halves.count == 1, "\(host.name) keeps \(halves)")
            }
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk]) func onePassphraseAlwaysOpens(_ mishap: Mishap) throws {
        for step in 1...21 {
            try World.run(seed: step) { world in
                let couple = try Couple(Lan(world), items: photos)
                couple.ana.nextFate = (mishap, step)
                let change = couple.ana.start {
                    try $0.machine().changePassphrase(from: Passphrase("open sesame"), to: Passphrase("another one"))
                }
                let isReported = change.failure == nil
                couple.ana.drive.isFull = false
                if isReported || couple.ana.start({ try $0.machine().store.state.name }).failure != nil {
                    couple.ana.passphrase = "another one"
                }
                #expect(try couple.names() == Set(photos))
            }
        }
    }
}

extension Run {
    /// The IDs of the items that this machine holds whole, found without the partner.
    func heldItems() throws -> Set<String> {
        let machine = try machine(holdingHome: false)
        guard let safe = machine.store.state.safes.first else { return [] }
        let items = try machine.store.items(of: safe.id)
        let whole = items.look { $0.ids(.held) }.filter { (try? items.checkChecksum(of: $0) { _ in }) != nil }
        return Set(whole.map(\.hex))
    }
}
