import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

@testable import PairSafe

/// A machine, and the person at it.
final class Host {
    let name: String
    let lan: Lan
    var drive = Drive()
    var passphrase = "open sesame"
    var pin: String?
    var capacity: Capacity = .standard
    /// Not hybrid, since libcrypto's randomness follows no seed.
    var protection: Protection = .extended
    var computer = Computer()
    var nextFate: (mishap: Mishap, stepsLeft: Int)?
    var refusesCallers = false
    var timeout: Duration = .seconds(6)
    /// Nil leaves the question open.
    var answer: (Question) -> Answer? = { _ in .yes }
    var react: (Event) -> Void = { _ in }
    var events: [Event] = []

    init(_ name: String, on lan: Lan) {
        self.name = name
        self.lan = lan
        // A test's answers often hold the couple, and so this host.
        lan.world.atEnd.append { (self.answer, self.react) = ({ _ in nil }, { _ in }) }
    }

    var notices: [String] { events.compactMap { if case .notice(let code, _) = $0 { code } else { nil } } }
    var words: [[String]] { events.compactMap { if case .words(let words, _) = $0 { words } else { nil } } }
    var code: String? { events.compactMap { if case .code(let code) = $0 { code } else { nil } }.last }

    func start<Value>(_ body: @escaping (Run) throws -> Value) -> Running<Value> { Running(on: self, body) }

    @discardableResult
    func run<Value>(_ body: @escaping (Run) throws -> Value) throws -> Value { try start(body).result().get() }
}

/// A command that has been started.
final class Running<Value> {
    let life: Life
    private var outcome: Result<Value, PairSafeError>?
    private let waiters: WaitList

    init(on host: Host, _ body: @escaping (Run) throws -> Value) {
        life = Life(on: host)
        waiters = WaitList(life.world)
        life.world.start(host.name) { [self] in
            let run = Run(life: life)
            outcome = Result { () throws(PairSafeError) in try explained { try body(run) } }
            run.leave()
            life.end()
            waiters.wakeAll()
        }
    }

    @discardableResult
    func result() -> Result<Value, PairSafeError> {
        while true {
            if let outcome, !life.isAlive { return outcome }
            waiters.wait()
        }
    }

    var failure: PairSafeError? { if case .failure(let error) = result() { error } else { nil } }
}

/// What a command has to work with.
final class Run: BlockingPerson, @unchecked Sendable {
    let life: Life
    private var visit: SafeSession?
    private(set) weak var opener: MachineCore?

    init(life: Life) { self.life = life }

    var call: CallContext {
        CallContext(
            person: self, cancellation: life.cancellation, via: Rendezvous(timeout: life.host.timeout),
            on: life.world)
    }

    var environment: Environment {
        Environment(
            scheduler: life.world, disk: ProcessDisk(life: life, drive: life.host.drive),
            network: ProcessNetwork(life: life, lan: life.host.lan), cost: PassphraseCost(kibibytes: 8, passes: 1),
            hardware: ProcessHardware(life: life), capacity: life.host.capacity, protection: life.host.protection)
    }

    func isSetUp() throws -> Bool { try environment.home.isSetUp() }

    /// Sets the machine up if need be, as `pair` and `move receive` do.
    func machine(holdingHome: Bool = true) throws -> MachineCore {
        let passphrase = try Passphrase(life.host.passphrase)
        return try isSetUp()
            ? MachineCore(
                unlocking: environment, passphrase: passphrase, pin: life.host.pin.map { try PIN($0) },
                for: holdingHome ? "test" : nil)
            : MachineCore(settingUp: environment, name: life.host.name, passphrase: passphrase)
    }

    func create(_ name: String = "holiday", options: SafeOptions = SafeOptions()) throws -> SafeSession {
        keep(try makeOpener().create(name, with: nil, options: options, idleLimit: nil))
    }

    func open(_ name: String? = "holiday", idleLimit: Duration? = nil) throws -> SafeSession {
        keep(try makeOpener().open(name, with: nil, idleLimit: idleLimit))
    }

    func leave() {
        visit?.lock(because: .you)
        _ = visit?.waitUntilLocked()
        // The visit holds this run, as its attendant.
        visit = nil
    }

    func notify(_ event: Event) {
        guard life.isAlive else { return }
        life.host.events.append(event)
        life.host.react(event)
    }

    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void {
        life.world.start("person") { [life] in
            life.world.pass(.milliseconds(life.world.roll(20...60)))
            if life.isAlive, let answer = life.host.answer(question) { answered(answer) }
        }
        return {}
    }

    private func makeOpener() throws -> SafeOpener {
        let machine = try machine()
        opener = machine
        return SafeOpener(machine: machine, call: call)
    }

    func keep(_ visit: SafeSession) -> SafeSession {
        self.visit = visit
        return visit
    }
}

extension Passphrase {
    init(_ text: String) throws { self = try Array(text.utf8).withUnsafeBytes { try Passphrase(bytes: $0) } }
}

extension PIN {
    init(_ digits: String) throws { try self.init(Passphrase(digits)) }
}
