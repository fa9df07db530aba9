import PairSafe
import PairSafeSystem

/// What every command of the program works with. The commands themselves are in the files beside this one.
struct Context: Sendable {
    let invocation: Invocation
    let frontEnd: any FrontEnd
    let interruptions: Interruptions
    let passphrases: Passphrases
    let person: FrontEndPerson

    var arguments: Arguments { invocation.arguments }

    func run(_ command: Command) async throws -> ExitStatus {
        switch command {
        case .create: return try await create()
        case .open: return try await open()
        case .get: try await GetCommand(context: self).run()
        case .renameSafe, .renamePartner, .renameMe: try await RenameCommand(context: self).run(command)
        case .verify: return try await verify()
        case .doctor: return try await doctor()
        case .setUp: try await setUp()
        case .pair: try await pair()
        case .list: try await list()
        case .sync: try await sync()
        case .remove: try await remove()
        case .destroy: try await destroy()
        case .unpair: try await unpair()
        case .passphrase: try await changePassphrase()
        case .moveReceive: try await receiveMove()
        case .moveSend: try await sendMove()
        case .drop: return try await drop()
        case .backup: try await backUp()
        case .restore: try await restore()
        case .cards: try await printCards()
        case .pinSet: try await setPIN()
        case .pinClear: try await clearPIN()
        case .duressSet: try await setDuress()
        case .duressClear: try await clearDuress()
        case .decoySet: try await setDecoy()
        case .decoyClear: try await clearDecoy()
        case .intruderOn, .intruderOff, .intruderShow, .intruderClear:
            try await IntruderCommands(context: self).run(command)
        case .tpmAdd, .tpmRemove: try await changeBinding(command)
        case .completions: try printCompletions()
        case .manual: try printManual()
        case .help:
            frontEnd.show(
                try invocation.names.isEmpty ? Help.program() : Help.topic(invocation.names.joined(separator: " ")))
        }
        return .done
    }

    func homePath() throws -> [UInt8] { try invocation.homePath() }

    /// Fails before a passphrase is asked for in vain.
    func existingHome() throws -> Home {
        let path = try homePath()
        let home = Home(path: path)
        if try home.isSetUp() { return home }
        throw PairSafeError(
            .failed, "not-set-up",
            "This machine is not set up: there are no keys in \(readable(path)). Start with \"pairsafe pair\".")
    }

    func unlock(for command: Command) async throws -> Machine {
        try await unlockKeepingPassphrase(for: command).machine
    }
    func unlockForReading() async throws -> Machine { try await unlockKeepingPassphrase(for: nil).machine }

    /// Every unlock passes here. Without a command, the home is not held.
    func unlockKeepingPassphrase(for command: Command?) async throws -> (machine: Machine, passphrase: Passphrase) {
        let home = try existingHome()
        let pin: PINSource = { [passphrases] in try await passphrases.currentPIN(of: home, afterWrong: $0) }
        return try await passphrases.withCurrent(of: home) { passphrase in
            let machine =
                if command == .restore {
                    try await home.unlockForRestoring(passphrase, pin: pin, person: person)
                } else if let command {
                    try await home.unlock(passphrase, for: command.word, pin: pin)
                } else {
                    try await home.unlockForReading(passphrase, pin: pin)
                }
            frontEnd.show(Output.describing(machine.failedAttempts))
            frontEnd.show(await IntruderCommands.news(on: machine))
            return (machine, passphrase)
        }
    }

    func report(_ code: String, _ text: String) { frontEnd.show(.notice(code, text, tone: .result)) }
}

extension Command {
    /// How it is named to another command that finds the home busy.
    var word: String { String(rawValue.prefix { $0 != " " }) }
}
