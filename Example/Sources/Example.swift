import PairSafe

/// Says yes to everything, which will do only because both machines are in this process.
/// A real `Person` shows the three words, and lets someone compare them.
struct Agreeable: Person {
    let name: String
    var onWaiting: @Sendable (UInt16) -> Void = { _ in }

    func notify(_ event: Event) {
        switch event {
        case .waiting(let port): onWaiting(port)
        case .words(let words, _): print("\(name) reads out: \(words.joined(separator: " "))")
        default: break
        }
    }

    func answer(_ question: Question) async -> Answer { .yes }
}

/// Sets up two homes in a folder, pairs them, creates a safe, adds files on one side and lists them on the other.
@main
struct Example {
    let ana: Machine
    let ben: Machine

    static func main() async throws {
        guard CommandLine.arguments.count > 2 else { return print("Usage: example EMPTY-FOLDER FILE...") }
        let (folder, files) = (CommandLine.arguments[1], CommandLine.arguments.dropFirst(2))
        func setUp(_ name: String) async throws -> Machine {
            try await Home(path: Array("\(folder)/\(name)".utf8)).setUp(name: name, passphrase: .generate())
        }
        let couple = try await Example(ana: setUp("ana"), ben: setUp("ben"))

        _ = try await couple.together { try await $0.pair(via: $1, person: $2) }
        let (anas, bens) = try await couple.together { try await $0.create("holiday", via: $1, person: $2) }

        _ = try await anas.add(files.map { Array($0.utf8) })
        try await anas.sync()
        for item in try bens.items() {
            print("ben sees \(String(decoding: item.name, as: UTF8.self)), \(item.size) bytes")
        }
        anas.lock()
        _ = await bens.waitUntilLocked()
    }

    /// Makes one call on both machines at once. Ana listens on a free port of loopback, and Ben dials it.
    /// On two real machines, `Rendezvous()` finds the partner by itself.
    func together<Value: Sendable>(
        _ call: @escaping @Sendable (Machine, Rendezvous, any Person) async throws -> Value
    ) async throws -> (Value, Value) {
        let (ports, announcer) = AsyncStream.makeStream(of: UInt16.self)
        let anas = Task {
            defer { announcer.finish() }
            let person = Agreeable(name: "ana") { announcer.yield($0) }
            return try await call(ana, Rendezvous(route: .listen(address: "127.0.0.1", port: 0)), person)
        }
        guard let port = await ports.first(where: { _ in true }) else {
            _ = try await anas.value
            throw CancellationError()
        }
        let bens = try await call(
            ben, Rendezvous(route: .connect(host: "127.0.0.1", port: port)), Agreeable(name: "ben"))
        return (try await anas.value, bens)
    }
}
