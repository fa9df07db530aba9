import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Asks for the passphrase and any PIN again while a safe is open, since the keys that they give were wiped.
struct PromptSecrets: Sendable {
    let safe: OpenSafe
    let context: Context

    private var camera: IntruderCamera { context.passphrases.camera }

    func unlock() async throws -> Machine {
        let home = try context.existingHome()
        // A duress passphrase locks the safe, and the PIN that follows from habit must not reach the shell.
        let terminal = context.frontEnd as? TerminalFrontEnd
        terminal?.expectSecrets(true)
        defer { terminal?.expectSecrets(false) }
        let machine = try await camera.watching { try await unlock(home) }
        context.frontEnd.show(await Output.describing(machine.failedAttempts) + IntruderCommands.news(on: machine))
        return machine
    }

    func checkSecretFile() throws {
        guard context.arguments.has(.secretFile), !canReread(.secretFile) else { return }
        throw PairSafeError.usage("For a backup at the prompt, --secret-file must name a plain file, not a pipe.")
    }

    private func unlock(_ home: Home) async throws -> Machine {
        func attempt(_ passphrase: Passphrase) async throws -> Machine {
            try await camera.counting(at: home) {
                try await home.unlockAgain(passphrase, pin: { try await pin(of: home, afterWrong: $0) }, beside: safe)
            }
        }
        if canReread(.passphraseFile), let passphrase = try await context.passphrases.read(from: .passphraseFile) {
            return try await attempt(passphrase)
        }
        for number in 1...Passphrases.attempts {
            try await home.checkLockout()
            guard let passphrase = try await type("Passphrase", orElse: .passphraseFile) else { continue }
            do {
                return try await attempt(passphrase)
            } catch let error as PairSafeError where error.cause == .wrongPassphrase && number < Passphrases.attempts {
                context.frontEnd.show(.hint("That is not this machine's passphrase. Try again."))
            }
        }
        throw PairSafeError(.wrongPassphrase, .wrongPassphrase, "No passphrase was typed. Nothing was changed.")
    }

    private func pin(of home: Home, afterWrong wrongPINs: Int) async throws -> PIN? {
        if canReread(.pinFile) { return try await context.passphrases.currentPIN(of: home, afterWrong: wrongPINs) }
        if wrongPINs > 0 { await camera.noteWrongSecret(at: home) }
        guard wrongPINs < PIN.attempts else { return nil }
        try await home.checkLockout()
        if wrongPINs > 0 { context.frontEnd.show(.hint("That is not this machine's PIN. Try again.")) }
        for _ in 1...Passphrases.attempts {
            guard let typed = try await type("PIN", orElse: .pinFile) else { continue }
            do { return try PIN(typed) } catch { context.frontEnd.show(.hint(PairSafeError.describing(error).message)) }
        }
        return nil
    }

    /// A pipe has given its secret once, and to read it again would hang or take a script's commands.
    private func canReread(_ option: Option) -> Bool {
        context.arguments.value(of: option).flatMap { try? Folder.current.status(of: $0, followingLink: true) }?.kind
            == .regular
    }

    private func type(_ noun: String, orElse option: Option) async throws -> Passphrase? {
        guard let terminal = context.frontEnd as? TerminalFrontEnd else {
            throw PairSafeError(
                .usage, "no-\(noun.lowercased())",
                "A backup takes this machine's secrets again. In a script, \(option.spelling) must name a file that "
                    + "can be read twice, which a pipe cannot. Or lock the safe, and run \"pairsafe backup\".")
        }
        return try await HeldLine("\(noun): ", safe: safe).read(on: terminal)
    }
}
