import Foundation
import PairSafe
import PairSafeCrypto
import PairSafeNetwork
import PairSafeSystem
import Testing

/// Says yes to everything but the topic that it `ponders`, on which it waits until the question is withdrawn.
final class TestPerson: Person {
    let ponders: Question.Topic?
    private let ports = AsyncStream.makeStream(of: UInt16.self)
    private let pondered = AsyncStream.makeStream(of: Question.self)
    private let withdrawn = AsyncStream.makeStream(of: Question.Topic.self)

    init(ponders: Question.Topic? = nil) { self.ponders = ponders }

    func notify(_ event: Event) { if case .waiting(let port) = event { ports.continuation.yield(port) } }

    func answer(_ question: Question) async -> Answer {
        guard question.topic == ponders else { return .yes }
        pondered.continuation.yield(question)
        try? await Task.sleep(for: .seconds(3600))
        withdrawn.continuation.yield(question.topic)
        return .undecided
    }

    func nextPort() async throws -> UInt16 { try #require(await ports.stream.first { _ in true }) }
    func nextQuestion() async throws -> Question { try #require(await pondered.stream.first { _ in true }) }
    func nextWithdrawal() async -> Question.Topic? { await withdrawn.stream.first { _ in true } }
}

extension Rendezvous {
    /// No test waits for a timeout, and a busy machine must not reach one.
    static func loopback(dialling port: UInt16? = nil) -> Rendezvous {
        Rendezvous(
            route: port.map { .connect(host: "127.0.0.1", port: $0) } ?? .listen(address: "127.0.0.1", port: 0),
            timeout: .seconds(3600))
    }
}

/// Two real homes in a temporary folder, which meet over loopback.
final class Partners: Sendable {
    let folder = FileManager.default.temporaryDirectory.appending(path: "pairsafe-api-\(UUID())")
    let ana: Machine
    let ben: Machine

    init() async throws {
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        var machines: [Machine] = []
        for name in ["ana", "ben"] {
            let environment = Environment(
                scheduler: SystemScheduler(), disk: LocalDisk(path: Array(folder.appending(path: name).path.utf8)),
                network: LocalNetwork(), cost: PassphraseCost(kibibytes: 8, passes: 1))
            machines.append(try await Home(environment).setUp(name: name, passphrase: .generate()))
        }
        (ana, ben) = (machines[0], machines[1])
    }

    deinit { try? FileManager.default.removeItem(at: folder) }

    func path(_ name: String) -> [UInt8] { Array(folder.appending(path: name).path.utf8) }

    func both<Value: Sendable>(
        ben bens: TestPerson = TestPerson(),
        _ body: @escaping @Sendable (Machine, Rendezvous, TestPerson) async throws -> Value
    ) async throws -> (ana: Value, ben: Value) {
        let anas = TestPerson()
        async let first = body(ana, .loopback(), anas)
        let second = try await body(ben, .loopback(dialling: anas.nextPort()), bens)
        return (try await first, second)
    }

    /// A new safe, to which ana has added `letter`.
    func open(options: SafeOptions = SafeOptions(), ben bens: TestPerson = TestPerson()) async throws -> (
        ana: OpenSafe, ben: OpenSafe
    ) {
        _ = try await both { try await $0.pair(via: $1, person: $2) }
        let safes = try await both(ben: bens) {
            try await $0.create("holiday", options: options, idleLimit: nil, via: $1, person: $2)
        }
        try Data("Two tickets.".utf8).write(to: folder.appending(path: "letter"))
        #expect(try await safes.ana.add([path("letter")]).added == 1)
        try await safes.ana.sync()
        return safes
    }
}

extension Task {
    var failureKind: PairSafeError.Kind? {
        get async { if case .failure(let error) = await result { (error as? PairSafeError)?.kind } else { nil } }
    }
}
