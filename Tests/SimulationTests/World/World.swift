import CSimulation
import PairSafeSystem

struct Violation: Error, CustomStringConvertible {
    let description: String
    init(_ description: String) { self.description = description }
}

func require(_ condition: Bool, _ message: @autoclosure () -> String) throws {
    if !condition { throw Violation(message()) }
}

struct Dice: RandomNumberGenerator {
    var state: UInt64

    mutating func next() -> UInt64 {
        state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
        let mixed = (state ^ (state >> 32)) &* 0xd6e8_feb8_6659_fd93
        return mixed ^ (mixed >> 32)
    }
}

/// A made-up clock, and threads that take turns in an order that the seed decides. Time passes only when all wait.
final class World: Scheduler, @unchecked Sendable {
    final class Strand {
        let name: String
        var body: (() -> Void)?
        var routine: OpaquePointer?
        var wakeAt: Duration?
        var isParked = false

        init(_ name: String, _ body: @escaping () -> Void) {
            self.name = name
            self.body = body
        }
    }

    private(set) var now: Duration = .seconds(1000)
    var date: Int64 { 1_800_000_000 + now.components.seconds }
    var dice: Dice
    /// These break reference cycles, which would fill the memory of a long soak.
    var atEnd: [() -> Void] = []
    private(set) var current: Strand?
    private var strands: [Strand] = []
    private var runnable: [Strand] = []

    private init(seed: Int) { dice = Dice(state: UInt64(seed)) }

    /// Runs `main` and every thread that it leads to. A thread that never ends is a failure.
    static func run(seed: Int = 1, _ main: @escaping (World) throws -> Void) throws {
        seed_randomness(UInt64(seed) + 1)
        defer { seed_randomness(0) }
        defer { coroutine_release_spares() }
        let world = World(seed: seed)
        defer { while let tidy = world.atEnd.popLast() { tidy() } }
        var result: Result<Void, any Error>?
        world.start("main") { result = Result { try main(world) } }
        let end = world.now + .seconds(7200)
        while world.now < end, world.step() {}
        try result?.get()
        try require(world.strands.isEmpty, "never ended: \(world.strands.map(\.name))")
    }

    func roll(_ range: ClosedRange<Int>) -> Int { Int.random(in: range, using: &dice) }
    func pick<Element>(_ elements: [Element]) -> Element { elements[roll(0...elements.count - 1)] }

    func spawn(_ name: String, _ body: @escaping @Sendable () -> Void) { start(name, body) }
    func makeCondition() -> any Condition { Turnstile(self) }

    func start(_ name: String, _ body: @escaping () -> Void) {
        let strand = Strand(name, body)
        strand.routine = coroutine_make(
            { argument in
                let strand = Unmanaged<Strand>.fromOpaque(argument!).takeUnretainedValue()
                let body = strand.body
                body?()
                strand.body = nil
            }, Unmanaged.passUnretained(strand).toOpaque())
        strands.append(strand)
        runnable.append(strand)
    }

    func park(until deadline: Duration?) {
        let strand = current!
        (strand.isParked, strand.wakeAt) = (true, deadline)
        coroutine_yield(strand.routine)
    }

    func wake(_ strand: Strand) {
        guard strand.isParked else { return }
        (strand.isParked, strand.wakeAt) = (false, nil)
        runnable.append(strand)
    }

    func pass(_ duration: Duration) {
        let end = now + duration
        repeat { park(until: end) } while now < end
    }

    private func step() -> Bool {
        if runnable.isEmpty {
            var earliest: Duration?
            for strand in strands {
                if let time = strand.wakeAt, time < earliest ?? time + .seconds(1) { earliest = time }
            }
            guard let earliest else { return false }
            now = max(now, earliest)
            for strand in strands { if let time = strand.wakeAt, time <= now { wake(strand) } }
        }
        let strand = runnable.remove(at: Int(dice.next() % UInt64(runnable.count)))
        current = strand
        coroutine_resume(strand.routine)
        if strand.body == nil {
            coroutine_free(strand.routine)
            strands.removeAll { $0 === strand }
        }
        return true
    }
}

/// Threads that wait for the same thing.
final class WaitList {
    private let world: World
    private var waiting: [World.Strand] = []

    init(_ world: World) { self.world = world }

    func wait(until deadline: Duration? = nil) {
        let strand = world.current!
        waiting.append(strand)
        world.park(until: deadline)
        waiting.removeAll { $0 === strand }
    }

    func wakeAll() { for strand in waiting { world.wake(strand) } }
}

private final class Turnstile: Condition, @unchecked Sendable {
    private var isLocked = false
    private let lockers: WaitList
    private let sleepers: WaitList

    init(_ world: World) {
        lockers = WaitList(world)
        sleepers = WaitList(world)
    }

    func lock() {
        while isLocked { lockers.wait() }
        isLocked = true
    }

    func unlock() {
        isLocked = false
        lockers.wakeAll()
    }

    func wait(until deadline: Duration?) {
        unlock()
        sleepers.wait(until: deadline)
        lock()
    }

    func broadcast() { sleepers.wakeAll() }
}
