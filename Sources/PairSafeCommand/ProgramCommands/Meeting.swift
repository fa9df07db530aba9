import PairSafe

/// The commands that two partners run together.
extension Context {
    func pair() async throws {
        let machine = try await unlockOrSetUp(for: .pair)
        defer { machine.close() }
        let partner = try await machine.pair(
            reattach: arguments.has(.reattach), via: invocation.rendezvous, person: person)
        frontEnd.show(Output(JSONEvent("paired", ["partner": partner.name]), ["Paired with \(partner.name)."]))
        let hasSafes = machine.safes.contains { $0.partner == partner.name && $0.state == .ready }
        frontEnd.show(.hint("Next: both run \"pairsafe \(hasSafes ? "open" : "create NAME")\"."))
    }

    func create() async throws -> ExitStatus {
        let name = invocation.names[0]
        try Home.checkName(name)
        var options = SafeOptions(
            allowsExport: !arguments.has(.noExport), alwaysComparesWords: arguments.has(.alwaysWords),
            isStrict: arguments.has(.strict))
        options.isNearby = arguments.has(.nearby)
        return try await visit(for: .create) { machine in
            let warning =
                "If either of you loses their machine or passphrase, the safe is lost for good, "
                + "unless they have run \"pairsafe backup\" since it was made."
            frontEnd.show(.notice("no-recovery", warning, tone: .warning))
            frontEnd.show(Self.explanation(ofKind: options))
            if options.isNearby { frontEnd.show(StatusCommands.limitOfNearby) }
            return try await create(name, options: options, on: machine)
        }
    }

    /// A person whose partner chose another name may try again without their passphrase.
    private func create(_ name: String, options: SafeOptions, on machine: Machine) async throws -> OpenSafe {
        do {
            return try await machine.create(
                name, with: invocation.partner, options: options, idleLimit: invocation.idleLimit,
                via: invocation.rendezvous, person: person)
        } catch let error as PairSafeError where error.cause == .disagreement && frontEnd.isInteractive {
            let query = Query(topic: "name", text: "\(error.message) Or type a name to try again with:", form: .line)
            guard case .text(let typed) = await frontEnd.ask(query), !typed.isEmpty else { throw error }
            return try await create(typed, options: options, on: machine)
        }
    }

    func open() async throws -> ExitStatus {
        try await visit(for: .open) { machine in
            try await machine.open(
                invocation.names.first, with: invocation.partner, idleLimit: invocation.idleLimit,
                via: invocation.rendezvous, person: person)
        }
    }

    func sync() async throws {
        let watches = arguments.has(.watch)
        let machine = try await watches ? unlockForReading() : unlock(for: .sync)
        defer { machine.close() }
        guard watches else {
            return try await machine.sync(with: invocation.partner, via: invocation.rendezvous, person: person)
        }
        do {
            try await machine.watch(with: invocation.partner, via: invocation.rendezvous, person: person)
        } catch let error as PairSafeError where error.kind == .cancelled {
            return  // Being stopped is how watching ends.
        }
    }

    private static func explanation(ofKind options: SafeOptions) -> Output {
        let lines =
            options.isStrict
            ? [
                "Strict: the halves never meet. Each of you sees, and can limit, what the other reads.",
                "Even with a modified program, a partner keeps only what they added or were seen to read.",
            ]
            : [
                "Standard: both machines learn the key, so a partner with a modified program could keep it.",
                "With --strict they could keep only what you see them read.",
            ]
        return Output(
            JSONEvent("notice", ["code": "kind", "message": lines.joined(separator: " ")]), lines, tone: .news)
    }

    private func visit(for command: Command, opening: (Machine) async throws -> OpenSafe) async throws -> ExitStatus {
        let machine = try await unlock(for: command)
        defer { machine.close() }
        return await Visit(context: self, machine: machine).run(try await opening(machine))
    }
}
