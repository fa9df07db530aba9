import PairSafe
import PairSafeSystem

/// Gets PINs, and the passphrases that are not this machine's own.
extension Passphrases {
    /// A file gets one try, and a person three. What is not six digits is no guess, and is not counted as one.
    func currentPIN(of home: Home, afterWrong wrongPINs: Int) async throws -> PIN? {
        if wrongPINs > 0 { await camera.noteWrongSecret(at: home) }
        if arguments.has(.pinFile) { return wrongPINs == 0 ? try await readPIN(from: .pinFile) : nil }
        guard wrongPINs < PIN.attempts else { return nil }
        let terminal = try terminal(orElse: .pinFile, for: "PIN")
        try await home.checkLockout()
        if wrongPINs > 0 { terminal.write("That is not this machine's PIN. Try again.\n") }
        for _ in 1...Self.attempts {
            guard let typed = try await type("PIN: ", at: terminal) else { continue }
            if passes({ _ = try PIN(typed) }, at: terminal) { return try PIN(typed) }
        }
        return nil
    }

    func choosePIN(_ noun: String, orReadFrom option: Option) async throws -> PIN {
        if let pin = try await readPIN(from: option) { return pin }
        let terminal = try terminal(orElse: option, for: "PIN")
        for _ in 1...Self.attempts {
            guard let chosen = try await type("Choose a \(noun) of six digits: ", at: terminal),
                passes({ try PIN(chosen).checkStrength() }, at: terminal)
            else { continue }
            if try await type("Type it again: ", at: terminal)?.matches(chosen) == true { return try PIN(chosen) }
            terminal.write("The two differ.\n")
        }
        throw PairSafeError(.failed, "pins-differ", "No PIN was confirmed. Nothing was changed.")
    }

    /// The duress passphrase and the decoy's, where set. A file holds them one to a line.
    func others(of guards: Guards) async throws -> [Passphrase] {
        let nouns = (guards.hasDuressPassphrase ? ["Duress"] : []) + (guards.hasDecoy ? ["Decoy"] : [])
        guard !nouns.isEmpty else { return [] }
        if let path = arguments.value(of: .secretFile) {
            return try await onOwnThread { try Self.readLines(nouns.count, of: path) }
        }
        let terminal = try terminal(orElse: .secretFile)
        terminal.write("This change takes every passphrase. Typing one here destroys nothing.\n")
        var typed: [Passphrase?] = []
        for noun in nouns { typed.append(try await type("\(noun) passphrase: ", at: terminal)) }
        return typed.compactMap { $0 }
    }

    private func readPIN(from option: Option) async throws -> PIN? {
        do {
            return try await read(from: option).map(PIN.init)
        } catch let error as PairSafeError where error.kind == .usage {
            throw PairSafeError(.usage, "bad-pin", "\(option.spelling) must give six digits. Nothing was changed.")
        }
    }

    private static func readLines(_ count: Int, of path: [UInt8]) throws -> [Passphrase] {
        var lines: [Passphrase] = []
        do {
            let file = try Folder.current.openStream(path)
            defer { withExtendedLifetime(file) {} }
            while lines.count < count { lines.append(try Passphrase(lineFrom: file.descriptor)) }
        } catch let error as SystemError {
            throw PairSafeError(.failed, "unreadable-secret", "Cannot read \(readable(path)): \(error).")
        } catch let error as PairSafeError where error.cause == .emptyPassphrase {
            // The file has ended. The library says that one is missing.
        }
        return lines
    }
}
