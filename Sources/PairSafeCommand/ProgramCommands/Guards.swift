import PairSafe
import PairSafeSystem

/// The commands that change what guards this machine. Clearing says the same whether or not there was anything to clear.
extension Context {
    func setPIN() async throws {
        let machine = try await unlock(for: .pinSet)
        defer { machine.close() }
        // As --passphrase-file gives a new machine its passphrase, --pin-file may give the first PIN.
        let hasPIN = try await machine.guards().hasPIN
        let source: Option = !hasPIN && arguments.has(.pinFile) && !arguments.has(.secretFile) ? .pinFile : .secretFile
        try await machine.setPIN(passphrases.choosePIN("PIN", orReadFrom: source))
        report("pin-set", "The PIN is set. It is asked for after the passphrase, and nobody can reset it.")
    }

    func clearPIN() async throws {
        let machine = try await unlock(for: .pinClear)
        defer { machine.close() }
        try await machine.setPIN(nil)
        report("pin-cleared", "This machine now has no PIN, and no duress PIN.")
    }

    func setDuress() async throws {
        let machine = try await unlock(for: .duressSet)
        defer { machine.close() }
        let noun = arguments.has(.pin) ? "duress PIN" : "duress passphrase"
        if arguments.has(.pin) {
            guard try await machine.guards().hasPIN else { throw PairSafeError.duressPINNeedsPIN }
            try await machine.setDuressPIN(passphrases.choosePIN(noun, orReadFrom: .secretFile))
        } else {
            try await machine.setDuressPassphrase(passphrases.choose(noun, orReadFrom: .secretFile))
        }
        report("duress-set", "The \(noun) is set. Unlocking with it destroys every half here, unasked and for good.")
    }

    func clearDuress() async throws {
        let machine = try await unlock(for: .duressClear)
        defer { machine.close() }
        try await arguments.has(.pin) ? machine.setDuressPIN(nil) : machine.setDuressPassphrase(nil)
        report("duress-cleared", "This machine now has no duress \(arguments.has(.pin) ? "PIN" : "passphrase").")
    }

    func setDecoy() async throws {
        let machine = try await unlock(for: .decoySet)
        defer { machine.close() }
        guard try await !machine.guards().hasDecoy else { throw PairSafeError.decoyExists }
        try await machine.setDecoy(passphrases.choose("decoy passphrase", orReadFrom: .secretFile))
        report("decoy-set", "The decoy is set. Its passphrase opens a separate machine, which is empty and has no PIN.")
        frontEnd.show(.hint("Next: use that passphrase to pair, and to fill a safe with harmless things."))
    }

    func clearDecoy() async throws {
        let machine = try await unlock(for: .decoyClear)
        defer { machine.close() }
        if try await machine.guards().hasDecoy, !arguments.has(.yes) {
            let text = "Destroy the decoy's half of each of its safes, for good?"
            guard await frontEnd.ask(Query(topic: "decoy", text: text)) == .yes else {
                throw PairSafeError(.refused, "not-confirmed", "Nothing was destroyed.")
            }
        }
        try await machine.clearDecoy()
        report("decoy-cleared", "This machine now has no decoy.")
    }

    func changeBinding(_ command: Command) async throws {
        let (machine, passphrase) = try await unlockKeepingPassphrase(for: command)
        defer { machine.close() }
        let others = try await passphrases.others(of: machine.guards())
        try await machine.setBoundToTPM(command == .tpmAdd, passphrase: passphrase, others: others)
        guard command == .tpmAdd else { return report("tpm-removed", "This machine's keys are not bound to a TPM.") }
        frontEnd.show([.boundToTPM, .hint("Copies of this machine's files from before now are not bound.")])
    }
}

extension Output {
    static var boundToTPM: Output {
        let chip = TPM.chosen.map { "the TPM at \($0), which the environment names" } ?? "its TPM"
        let text = "This machine's keys are bound to \(chip). If that is cleared or lost, so are they."
        return .notice("tpm-added", text, tone: .result)
    }

    static func describing(_ failures: FailedAttempts) -> [Output] {
        let loss = "The record of failed attempts was missing or damaged. Someone may have hidden their guesses."
        let losses = failures.isIncomplete ? [Output.notice("attempts-lost", loss, tone: .warning)] : []
        guard failures.count > 0 else { return losses }
        let text =
            "\(counted(failures.count, "failed attempt")) since the last unlock"
            + (failures.dates.count < failures.count ? "; the last \(failures.dates.count):" : ":")
        let event = JSONEvent("notice", ["code": "failed-attempts", "message": text, "count": failures.count])
        return losses + [Output(event, [text], tone: .warning)]
            + failures.dates.map {
                Output(JSONEvent("failed-attempt", ["date": Int($0)]), ["  " + localDate($0)], tone: .warning)
            }
    }
}
