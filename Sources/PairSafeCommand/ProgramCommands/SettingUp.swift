import PairSafe
import PairSafeSystem

extension Context {
    func setUp() async throws {
        let path = try homePath()
        guard try !Home(path: path).isSetUp() else {
            throw PairSafeError(
                .failed, "already-set-up",
                "This machine is already set up, in \(readable(path)). Nothing was changed.")
        }
        try await makeMachine().close()
        frontEnd.show(.hint("Next: you and your partner both run \"pairsafe pair\"."))
    }

    func unlockOrSetUp(for command: Command, suggesting name: String? = nil) async throws -> Machine {
        guard try Home(path: homePath()).isSetUp() else { return try await makeMachine(suggesting: name) }
        let machine = try await unlock(for: command)
        if let name = invocation.ownName, name != machine.name, command != .moveReceive {
            let text = "This machine is already set up as \(machine.name), so --name has no effect."
            frontEnd.show(.notice("name-kept", text, tone: .warning))
        }
        return machine
    }

    func changePassphrase() async throws {
        _ = try existingHome()
        try passphrases.checkSource(.secretFile)
        let (machine, old) = try await unlockKeepingPassphrase(for: .passphrase)
        defer { machine.close() }
        try await machine.changePassphrase(from: old, to: passphrases.choose(orReadFrom: .secretFile))
        report("passphrase-changed", "The passphrase is changed.")
    }

    /// `suggestion` takes the place of the login name.
    func makeMachine(suggesting suggestion: String? = nil) async throws -> Machine {
        let path = try homePath()
        let name = try await chooseName(suggesting: suggestion)
        let passphrase = try await passphrases.choose(orReadFrom: .passphraseFile)
        let isBound = await wantsTPM()
        if Task.isCancelled { throw PairSafeError.interrupted }
        let machine: Machine
        do {
            machine = try await Home(path: path).setUp(name: name, passphrase: passphrase, boundToTPM: isBound)
        } catch let error as PairSafeError where error.cause == .noTPM && !arguments.has(.tpm) {
            let text = error.message + " Going on without it; \"pairsafe tpm add\" binds the keys later."
            frontEnd.show(.notice(error.code, text, tone: .warning))
            return try await announce(Home(path: path).setUp(name: name, passphrase: passphrase), in: path)
        }
        if isBound { frontEnd.show(.boundToTPM) }
        return announce(machine, in: path)
    }

    private func announce(_ machine: Machine, in path: [UInt8]) -> Machine {
        report("set-up", "This machine is set up for \(machine.name), in \(readable(path)).")
        return machine
    }

    private func wantsTPM() async -> Bool {
        guard !arguments.has(.tpm), frontEnd.isInteractive, Home.hasTPM else { return arguments.has(.tpm) }
        let text = "This computer has a TPM. A copy of keys that are bound to it is useless, to a thief and to you."
        frontEnd.show(.hint(text))
        return await frontEnd.ask(Query(topic: "tpm", text: "Bind your keys to it?")) == .yes
    }

    private func chooseName(suggesting suggestion: String?) async throws -> String {
        let login = suggestion ?? ThisProcess.loginName.map(readable)
        guard invocation.ownName == nil, frontEnd.isInteractive else {
            guard let name = invocation.ownName ?? login else {
                throw PairSafeError.usage("You have no login name. Give a name with --name NAME.")
            }
            try Home.checkName(name)
            return name
        }
        let query = Query(topic: "name", text: "Your name" + (login.map { " [\($0)]:" } ?? ":"), form: .line)
        while case .text(let typed) = await frontEnd.ask(query) {
            let name = typed.isEmpty ? login ?? "" : typed
            do {
                try Home.checkName(name)
                return name
            } catch {
                frontEnd.show(.error(.describing(error)))
            }
        }
        throw PairSafeError.interrupted
    }
}
