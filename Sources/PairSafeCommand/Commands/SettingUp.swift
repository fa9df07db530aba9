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

    func unlockOrSetUp(for command: Command) async throws -> Machine {
        guard try Home(path: homePath()).isSetUp() else { return try await makeMachine() }
        let machine = try await unlock(for: command)
        if let name = invocation.ownName, name != machine.name {
            let text = "This machine is already set up as \(machine.name), so --name has no effect."
            frontEnd.show(.notice("name-kept", text, tone: .warning))
        }
        return machine
    }

    func changePassphrase() async throws {
        let home = try existingHome()
        try passphrases.checkSource(.secretFile)
        let (machine, old) = try await passphrases.withCurrent {
            (try await home.unlock($0, for: Command.passphrase.word), $0)
        }
        defer { machine.close() }
        try await machine.changePassphrase(from: old, to: passphrases.choose(orReadFrom: .secretFile))
        report("passphrase-changed", "The passphrase is changed.")
    }

    private func makeMachine() async throws -> Machine {
        let path = try homePath()
        let name = try await chooseName()
        let passphrase = try await passphrases.choose(orReadFrom: .passphraseFile)
        let machine = try await Home(path: path).setUp(name: name, passphrase: passphrase)
        report("set-up", "This machine is set up for \(machine.name), in \(readable(path)).")
        return machine
    }

    private func chooseName() async throws -> String {
        let login = ThisProcess.loginName.map(readable)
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
