import PairSafe

/// A random life of one safe, and what its two people have been told along the way.
final class History {
    private let couple: Couple
    private var world: World { couple.world }
    private var counter = 0

    private var added: Set<String> = []
    private var removed: Set<String> = []
    /// Removals that began, whether or not they were reported.
    private var doomed: Set<String> = []
    /// Items that were reported to have moved into a folder. They keep their base names.
    private var renamed: Set<String> = []
    private var ids: [String: String] = [:]
    /// For each side, the items that it has been said to hold durably.
    private var durable: [Set<String>] = [[], []]
    private var violations: [String] = []

    private var hosts: [Host] { [couple.ana, couple.ben] }

    init(_ world: World, sabotage: (Couple) -> Void = { _ in }) throws {
        couple = try Couple(Lan(world), items: [], options: SafeOptions(isStrict: world.roll(0...2) == 0))
        couple.lan.delay = .milliseconds(world.pick([1, 1, 20, 100]))
        couple.lan.datagramLoss = world.pick([0, 30, 100])
        sabotage(couple)
    }

    func play() throws {
        for _ in 0..<world.roll(2...5) {
            switch world.roll(1...10) {
            case 1: try move(side: world.roll(0...1))
            case 2: removeAlone(side: world.roll(0...1))
            case 3: together { run, _ in try run.machine().sync(with: nil, call: run.call) }
            default: together(visit)
            }
            try checkEachMachineAlone()
        }
        let paths = try couple.names()
        let names = Set(paths.map(baseName))
        try require(paths.isDisjoint(with: renamed), "under their old names: \(paths.intersection(renamed))")
        try require(
            names.isSuperset(of: added.subtracting(doomed)), "gone: \(added.subtracting(doomed).subtracting(names))")
        try require(names.isDisjoint(with: removed), "back: \(names.intersection(removed))")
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
        for _ in 0..<world.roll(1...5) {
            switch world.roll(1...13) {
            case 1...5:
                counter += 1
                let name = "\(counter)-\(world.pick([0, 1, 300, 300, 5000, 5000, 66000]))"
                try visit.add(name)
                guard run.life.isAlive else { return }
                added.insert(name)
                durable[side].insert(name)
                ids[name] = try? visit.item(name).id
            case 6:
                guard let item = try visit.items().randomElement(using: &world.dice) else { continue }
                let name = baseName(of: readable(item.name))
                doomed.insert(name)
                try visit.remove([item], cancellation: Cancellation())
                if run.life.isAlive { removed.insert(name) }
            case 11...13:
                guard let item = try visit.items().randomElement(using: &world.dice) else { continue }
                counter += 1
                let name = baseName(of: readable(item.name))
                do {
                    _ = try visit.rename([(item, Array("\(counter)/\(name)".utf8))], cancellation: Cancellation())
                } catch let error as PairSafeError where error.code == "removed" && doomed.contains(name) {
                    continue
                }
                if run.life.isAlive { renamed.insert(name) }
            case 7:
                try visit.rekey(cancellation: Cancellation())
            case 8:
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

    private func watchDeadline(of visit: Visit) {
        _ = visit.waitUntilLocked()
        guard let cutAt = couple.lan.cutAt, world.now > cutAt + .milliseconds(2100), visit.lockReason != .you else {
            return
        }
        violations.append("open until \(world.now - cutAt) after the cut")
    }

    private func removeAlone(side: Int) {
        guard let name = durable[side].subtracting(doomed).sorted().randomElement(using: &world.dice),
            let id = ids[name]
        else { return }
        doomed.insert(name)
        tempt([hosts[side]], within: 12)
        let removal = hosts[side].start { run in
            let machine = try run.machine()
            let info = try Machine(machine).safe(named: "holiday")
            _ = try machine.remove(ids: [id], from: info)
            if run.life.isAlive { self.removed.insert(name) }
        }
        removal.result()
        recover(hosts)
    }

    private func move(side: Int) throws {
        let (old, new) = (hosts[side], Host(hosts[side].name, on: couple.lan))
        new.drive.skipsFlush = old.drive.skipsFlush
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
            let lost = durable[side].subtracting(doomed).filter { ids[$0].map(held.contains) == false }
            try require(lost.isEmpty, "\(host.name) was said to hold \(lost.sorted()) durably")
        }
    }
}
