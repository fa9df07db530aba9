import PairSafeCrypto

@testable import PairSafe

/// Two people who have paired.
final class Couple {
    let lan: Lan
    var ana: Host
    var ben: Host

    var world: World { lan.world }

    /// With `items`, they also share the safe "holiday", which holds those.
    init(_ lan: Lan, items: [String]? = nil, options: SafeOptions = SafeOptions(), protection: Protection = .extended)
        throws
    {
        self.lan = lan
        (ana, ben) = (Host("ana", on: lan), Host("ben", on: lan))
        (ana.protection, ben.protection) = (protection, protection)
        try both { try $0.machine().pair(reattach: false, call: $0.call) }
        guard let items else { return }
        try visit(creating: options) { visit in for name in items { try visit.add(name) } }
    }

    @discardableResult
    func both<Value>(_ body: @escaping (Run) throws -> Value) throws -> [Value] {
        try [ana.start(body), ben.start(body)].map { $0.result() }.map { try $0.get() }
    }

    /// Both open; ana does `body`, syncs and locks, while ben waits.
    func visit(creating options: SafeOptions? = nil, _ body: @escaping (SafeSession) throws -> Void) throws {
        let open = { (run: Run) in try options.map { try run.create(options: $0) } ?? run.open() }
        let waiting = ben.start { try open($0).waitUntilLocked() }
        defer { waiting.result() }
        try ana.run { run in
            let visit = try open(run)
            try body(visit)
            try visit.sync()
        }
        let reason = try waiting.result().get()
        try require(reason == .partnerLeft, "ben's safe locked because \(reason)")
    }

    /// Both act before either can hear of the other, and go on when all has been synced.
    func atOnce(
        _ act: @escaping (SafeSession, _ isAna: Bool) throws -> Void,
        then: @escaping (SafeSession) throws -> Void = { _ in }
    ) throws {
        var arrivals = 0
        try both { [self] run in
            let visit = try run.open()
            func meet(_ count: Int) {
                arrivals += 1
                while arrivals < count && visit.lockReason == nil { world.pass(.milliseconds(1)) }
            }
            try visit.sync()
            meet(2)
            lan.delay = .milliseconds(200)
            try act(visit, run.life.host === ana)
            meet(4)
            try visit.sync()
            try then(visit)
            meet(6)
            lan.delay = .milliseconds(1)
        }
    }

    /// What each can read after a meeting, every byte checked.
    func names(among isChecked: @escaping (Item) -> Bool = { _ in true }) throws -> Set<String> {
        var finished = 0
        let sets = try both { run in
            let visit = try run.open()
            defer { finished += 1 }
            try visit.sync()
            let names = try visit.checkedNames(of: visit.items().filter(isChecked))
            finished += 1
            while finished < 2 && visit.lockReason == nil { run.life.world.pass(.milliseconds(10)) }
            return names
        }
        try require(sets[0] == sets[1], "the sets differ: \(sets)")
        return sets[0]
    }

    func startMove(from old: Host, to new: Host) -> (sender: Running<MoveReport>, receiver: Running<MoveReport>) {
        let usual = old.answer
        old.answer = { $0.topic == .code ? new.code.map(Answer.text) ?? .no : usual($0) }
        new.events = []
        let receiver = new.start { try $0.machine().receiveMove(call: $0.call) }
        while new.code == nil && receiver.life.isAlive { world.pass(.milliseconds(5)) }
        return (old.start { try $0.machine().sendMove(call: $0.call) }, receiver)
    }

    func move(_ old: Host, to new: Host? = nil) throws -> Host {
        let new = new ?? old.successor()
        let (sender, receiver) = startMove(from: old, to: new)
        _ = try [sender.result(), receiver.result()].map { try $0.get() }
        return new
    }
}

/// An item's content follows from its base name, which ends in its size.
func content(of path: String) -> [UInt8] {
    let name = baseName(of: path)
    let size = Int(name.split(separator: "-").last!) ?? 100
    var bytes = sha256(Array(name.utf8))
    while bytes.count < size { bytes += bytes + [UInt8(truncatingIfNeeded: bytes.count / 7)] }
    return Array(bytes.prefix(size))
}

func baseName(of path: String) -> String { String(path.split(separator: "/").last!) }

extension SafeSession {
    func sync() throws { try sync(cancellation: Cancellation()) }

    func add(_ name: String, as otherName: String? = nil, replacing old: Item? = nil) throws {
        var rest = content(of: name)[...]
        _ = try add(named: Array((otherName ?? name).utf8), replacing: old, cancellation: Cancellation()) { buffer in
            let part = rest.prefix(buffer.count)
            part.withUnsafeBytes { buffer.copyMemory(from: $0) }
            rest = rest.dropFirst(part.count)
            return part.count
        }
    }

    func item(_ name: String) throws -> Item {
        guard let item = try items().first(where: { $0.name == Array(name.utf8) }) else {
            throw Violation("no \(name)")
        }
        return item
    }

    func remove(_ name: String) throws { try remove([item(name)], cancellation: Cancellation()) }

    func checkedNames(of chosen: [Item]? = nil) throws -> Set<String> {
        let names = try (chosen ?? items()).map { item in
            var bytes = [UInt8](repeating: 0, count: item.size)
            _ = try bytes.withUnsafeMutableBytes { try ContentReader(item, in: self).read(into: $0, at: 0) }
            try require(sha256(bytes) == sha256(content(of: readable(item.name))), "\(readable(item.name)) has changed")
            return readable(item.name)
        }
        return Set(names)
    }
}

/// Runs a test on a couple who share "holiday" with these items; with nil, on a couple who have only paired.
func withCouple(
    items: [String]? = ["a-100", "b-5000"], options: SafeOptions = SafeOptions(), seed: Int = 1,
    protection: Protection = .extended,
    _ body: @escaping (Couple) throws -> Void
) throws {
    try World.run(seed: seed) { try body(Couple(Lan($0), items: items, options: options, protection: protection)) }
}

extension Couple {
    func failures<Value>(_ body: @escaping (Run) throws -> Value) -> [String?] {
        [ana.start(body), ben.start(body)].map { $0.failure?.code }
    }

    func syncClosed() throws { try both { try $0.machine().sync(with: nil, call: $0.call) } }

    /// Leaves about two thirds of "film-2000000" staged on ben's disk.
    func breakTransfer() throws {
        lan.rate = 1_000_000
        let waiting = ben.start { try $0.open().waitUntilLocked() }
        let start = lan.bytesSent
        try ana.run { [self] run in
            try run.open().add("film-2000000")
            while lan.bytesSent - start < 1_400_000 { world.pass(.milliseconds(5)) }
        }
        waiting.result()
        try require(ben.files(in: "/incoming/").count == 1, "the film is not staged")
    }

    func forgetEvents() { (ana.events, ben.events) = ([], []) }
}

extension Host {
    func safes() throws -> [SafeInfo] { try run { Machine(try $0.machine()).safes } }
    func partners() throws -> [PartnerInfo] { try run { Machine(try $0.machine()).partners } }

    func files(in folder: String) -> [(path: String, node: Drive.Node)] {
        drive.files().filter { $0.path.contains(folder) }
    }

    /// An empty machine with the same system, or with another.
    func successor(with protection: Protection? = nil) -> Host {
        let new = Host(name, on: lan)
        new.protection = protection ?? self.protection
        return new
    }

    func copy() -> Host {
        let copy = successor()
        copy.drive = drive.copy()
        return copy
    }
}
