import PairSafeCrypto

@testable import PairSafe

/// A random life of one safe, and what its two people have been told along the way.
final class History {
    private let couple: Couple
    private var world: World { couple.world }
    private var counter = 0

    private let deeds = Deeds()
    private let flaws: Habits.Flaws

    private var ids: [String: String] = [:]
    /// For each side, the items that it has been said to hold durably.
    private var durable: [Set<String>] = [[], []]
    private var violations: [String] = []

    private var hosts: [Host] { [couple.ana, couple.ben] }

    init(_ world: World, flaws: Habits.Flaws = [], sabotage: (Couple) -> Void = { _ in }) throws {
        let stock = ["first-300", "second-1"]
        couple = try Couple(
            Lan(world), items: stock + [Habits.note], options: SafeOptions(isStrict: world.roll(0...2) == 0))
        couple.lan.delay = .milliseconds(world.pick([1, 1, 20, 100]))
        couple.lan.rate = world.pick([nil, nil, 40_000, 200_000])
        couple.lan.datagramLoss = world.pick([0, 30, 100])
        self.flaws = flaws
        deeds.added = Set(stock)
        sabotage(couple)
    }

    func play() throws {
        for _ in 0..<world.roll(2...5) {
            listenToNotices()
            // A record that is trusted does harm only now and then, so that flaw gets a junk file at every step.
            switch flaws.contains(.trustedRecords) ? 4 : world.roll(1...12) {
            case 1: try move(side: world.roll(0...1))
            case 2: removeAlone(side: world.roll(0...1))
            case 3: together { run, _ in try run.machine().sync(with: nil, call: run.call) }
            case 4, 5:
                try plantJunk(on: world.pick(hosts))
                together(visit)
            default: together(visit)
            }
            try checkEachMachineAlone()
        }
        listenToNotices()
        try judge()
    }

    /// A move brings a new host, so this is needed again after each step.
    private func listenToNotices() {
        for (side, host) in hosts.enumerated() {
            host.react = { [deeds, world] in deeds.hear($0, by: side, at: world.now) }
        }
    }

    private func judge() throws {
        var (views, kept): ([[String: Deeds.Place]], Set<String>) = ([], [])
        var versions: Set<Int> = []
        func look(_ visit: SafeSession) throws {
            try visit.sync()
            let (shown, trashed) = (try visit.items(), try visit.trashedItems().map(\.item))
            var places: [String: Deeds.Place] = [:]
            for (items, isTrashed) in [(shown, false), (trashed, true)] {
                for path in try visit.checkedNames(of: items.filter(Habits.isOrdinary)) {
                    places[baseName(of: path)] = Deeds.Place(path: path, isTrashed: isTrashed)
                }
            }
            views.append(places)
            versions = Set(shown.map(\.size).filter(Habits.noteSizes.contains))
            kept.formUnion(try visit.unseenRemovals().map { baseName(of: readable($0.name)) })
        }
        try couple.meet(ana: look, ben: look)
        try require(views[0] == views[1], "the sets differ: \(views)")
        try deeds.judge(places: views[0], kept: kept, versions: versions)
    }

    private func plantJunk(on host: Host) throws {
        guard
            let item = try host.run({ try $0.heldItems() }).sorted().randomElement(using: &world.dice).flatMap(
                ItemID.init(hex:))
        else { return }
        let isTwin = !flaws.contains(.trustedRecords) && world.roll(0...1) == 0
        let junk = try isTwin ? host.plantTwin(of: item) : host.plantRecord(world.pick([.name, .trash]), of: item)
        if flaws.contains(isTwin ? .trustedTwins : .trustedRecords) { try host.adopt(junk) }
    }

    private func tempt(_ hosts: [Host], within steps: Int) {
        for host in hosts where world.roll(0...2) == 0 {
            host.nextFate = (world.pick(Mishap.allCases), world.roll(1...steps))
        }
    }

    private func recover(_ hosts: [Host]) {
        (couple.lan.cutAt, couple.lan.streamsStallUntil) = (nil, .zero)
        for host in hosts {
            host.drive.isFull = false
            if world.roll(0...2) == 0 { host.drive.cutPower(in: world) }
        }
    }

    private func together(_ body: @escaping (Run, Int) throws -> Void) {
        tempt(hosts, within: 120)
        let runs = hosts.enumerated().map { side, host in host.start { try body($0, side) } }
        let failures = runs.compactMap(\.failure)
        if !runs.contains(where: \.life.wasStruck) {
            violations += failures.filter { $0.kind != .locked(.partnerLeft) }.map { "failed unprovoked: \($0)" }
        }
        recover(hosts)
    }

    private func visit(_ run: Run, side: Int) throws {
        let visit = try run.open()
        world.start("deadline") { self.watchDeadline(of: visit) }
        let habits = Habits(visit: visit, run: run, side: side, deeds: deeds, flaws: flaws)
        try habits.removeJunk()
        for _ in 0..<world.roll(1...6) {
            counter += 1
            switch world.roll(1...22) {
            case 1...5:
                let name = "\(counter)-\(world.pick([0, 1, 300, 300, 5000, 5000, 66000]))"
                try visit.add(name)
                guard run.life.isAlive else { return }
                deeds.added.insert(name)
                durable[side].insert(name)
                ids[name] = try? visit.item(name).id
            case 6, 7: try habits.remove(fromTrash: false)
            case 8: try habits.remove(fromTrash: true)
            case 9...12: try habits.rename(into: counter)
            case 13, 14: try habits.trash()
            case 15: try habits.restore()
            case 16, 17: try habits.editNote(version: counter)
            case 18: try habits.deleteUnseenRemoval()
            case 19: try visit.rekey(cancellation: Cancellation())
            case 20:
                if world.roll(0...3) == 0 { stallStreams(striking: run.life) }
                world.pass(.milliseconds(world.roll(1...700)))
            default:
                let before = durable[side]
                try visit.sync()
                if run.life.isAlive { durable[1 - side].formUnion(before) }
            }
        }
    }

    /// Pulses may keep the safe open meanwhile, so that each side acts on old news of the other.
    private func stallStreams(striking life: Life) {
        life.wasStruck = true
        couple.lan.streamsStallUntil = world.now + .milliseconds(world.roll(500...4000))
    }

    private func watchDeadline(of visit: SafeSession) {
        _ = visit.waitUntilLocked()
        guard let cutAt = couple.lan.cutAt, world.now > cutAt + .milliseconds(2100), visit.lockReason != .you else {
            return
        }
        violations.append("open until \(world.now - cutAt) after the cut")
    }

    private func removeAlone(side: Int) {
        guard let name = durable[side].subtracting(deeds.choices.keys).sorted().randomElement(using: &world.dice),
            let id = ids[name]
        else { return }
        deeds.choose(name, by: side, seeing: nil)
        tempt([hosts[side]], within: 12)
        let removal = hosts[side].start { run in
            let machine = try run.machine()
            let info = try Machine(machine).safe(named: "holiday")
            _ = try machine.remove(ids: [id], from: info)
            if run.life.isAlive { self.deeds.removed.insert(name) }
        }
        removal.result()
        recover(hosts)
    }

    private func move(side: Int) throws {
        let (old, new) = (hosts[side], Host(hosts[side].name, on: couple.lan))
        (new.drive.skipsFlush, new.drive.losesRename) = (old.drive.skipsFlush, old.drive.losesRename)
        tempt([old, new], within: 70)
        let (sender, receiver) = couple.startMove(from: old, to: new)
        _ = (sender.result(), receiver.result())
        recover([old, new])
        if try old.run({ try $0.isSetUp() }) { _ = try couple.move(old, to: new) }
        if side == 0 { couple.ana = new } else { couple.ben = new }
    }

    private func checkEachMachineAlone() throws {
        try require(violations.isEmpty, violations.joined(separator: "; "))
        for (side, host) in hosts.enumerated() {
            let held = try host.run { try $0.heldItems() }
            let lost = durable[side].subtracting(deeds.choices.keys).filter { ids[$0].map(held.contains) == false }
            try require(lost.isEmpty, "\(host.name) was said to hold \(lost.sorted()) durably")
            let notes = host.files(in: "/items/").filter {
                held.contains(baseName(of: $0.path)) && Habits.noteSizes.contains($0.node.bytes.count)
            }
            try require(!notes.isEmpty, "\(host.name) has no version of the note")
        }
    }
}
