import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Gets passphrases from a file or, failing that, from the terminal. They are kept in guarded memory.
struct Passphrases: Sendable {
    static let attempts: Int = 3

    let arguments: Arguments
    let terminal: Terminal?
    let frontEnd: any FrontEnd
    let camera: IntruderCamera = IntruderCamera()

    /// Runs `body` with this machine's passphrase. A person who mistypes it may try again.
    func withCurrent<Result>(of home: Home, _ body: (Passphrase) async throws -> Result) async throws -> Result {
        try await camera.watching {
            try await askForCurrent(of: home) { passphrase in
                try await camera.counting(at: home) { try await body(passphrase) }
            }
        }
    }

    private func askForCurrent<Result>(of home: Home, _ body: (Passphrase) async throws -> Result) async throws
        -> Result
    {
        if let passphrase = try await read(from: .passphraseFile) { return try await body(passphrase) }
        let terminal = try terminal(orElse: .passphraseFile)
        for attempt in 1...Self.attempts {
            try await home.checkLockout()
            do {
                guard let passphrase = try await type("Passphrase: ", at: terminal) else { continue }
                // A PIN that is typed while the passphrase is still being judged must not show either.
                terminal.setMode(.hiddenLines)
                defer { terminal.setMode(.normal) }
                return try await body(passphrase)
            } catch let error as PairSafeError where error.cause == .wrongPassphrase && attempt < Self.attempts {
                terminal.write("That is not this machine's passphrase. Try again.\n")
            }
        }
        throw PairSafeError(.wrongPassphrase, .wrongPassphrase, "No passphrase was typed. Nothing was changed.")
    }

    /// Fails now if `choose` would have nowhere to ask.
    func checkSource(_ option: Option) throws {
        if !arguments.has(option) { _ = try terminal(orElse: option) }
    }

    func choose(_ noun: String = "passphrase", orReadFrom option: Option) async throws -> Passphrase {
        if let passphrase = try await read(from: option) {
            try passphrase.checkStrength()
            return passphrase
        }
        let terminal = try terminal(orElse: option)
        await frontEnd.flush()
        terminal.write("Nobody can reset a passphrase. Leave it empty to have one made for you.\n")
        for _ in 1...Self.attempts {
            guard let chosen = try await type("Choose a \(noun): ", at: terminal) else {
                if let generated = try await offerGenerated(at: terminal) { return generated }
                continue
            }
            guard passes(chosen.checkStrength, at: terminal) else { continue }
            await advise(on: chosen, at: terminal)
            if try await type("Type it again: ", at: terminal)?.matches(chosen) == true { return chosen }
            terminal.write("The two differ.\n")
        }
        throw PairSafeError(.failed, "passphrases-differ", "No passphrase was confirmed. Nothing was changed.")
    }

    private func advise(on passphrase: Passphrase, at terminal: Terminal) async {
        terminal.setMode(.hiddenLines)
        do {
            guard try await onOwnThread({ try PassphraseRating.isEasyToGuess(passphrase) }) else { return }
            terminal.write(
                "A thief's computer could soon guess that. Random words are safer. To give it up, press Enter.\n")
        } catch {
            terminal.write("Its strength could not be rated on this machine. Several random words are safest.\n")
        }
    }

    /// Tells the person why not.
    func passes(_ check: () throws -> Void, at terminal: Terminal) -> Bool {
        do {
            try check()
            return true
        } catch {
            terminal.write(PairSafeError.describing(error).message + "\n")
            return false
        }
    }

    /// Shown on the alternate screen, to keep it out of the scrollback.
    private func offerGenerated(at terminal: Terminal) async throws -> Passphrase? {
        let generated = Passphrase.generate()
        terminal.setMode(.hiddenLines)
        terminal.setAlternateScreen(true)
        defer { terminal.setAlternateScreen(false) }
        terminal.write("Here is a passphrase. Write it down: it is not shown again.\n\n    ")
        generated.withUTF8 { terminal.write($0) }
        terminal.write("\n\n")
        while let typed = try await type("Type it to take it, or nothing to choose your own: ", at: terminal) {
            if typed.matches(generated) { return generated }
            terminal.write("The two differ.\n")
        }
        return nil
    }

    func read(from option: Option) async throws -> Passphrase? {
        guard let path = arguments.value(of: option) else { return nil }
        return try await onOwnThread { try Passphrase(contentsOfFile: path) }
    }

    func terminal(orElse option: Option, for noun: String = "passphrase") throws -> Terminal {
        if let terminal { return terminal }
        throw PairSafeError(
            .usage, "no-\(noun.lowercased())",
            "There is no terminal to ask for a \(noun) on. Give it with \(option.synopsis)."
        )
    }

    /// Nil for an empty line.
    func type(_ prompt: String, at terminal: Terminal) async throws -> Passphrase? {
        await frontEnd.flush()
        if Task.isCancelled { throw PairSafeError.interrupted }
        terminal.setMode(.hiddenLines)
        terminal.write(prompt)
        defer {
            terminal.setMode(.normal)
            terminal.write("\n")
        }
        do {
            return try await onOwnThread { try Passphrase(lineFrom: terminal.input.descriptor) }
        } catch let error as PairSafeError where error.cause == .emptyPassphrase {
            return nil
        } catch {
            terminal.discardInput()  // The rest of the secret must not reach the shell.
            throw error
        }
    }
}
