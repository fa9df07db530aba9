import PairSafe
import PairSafeSystem

/// Showing a recovery code, and getting it back: typed, saved or from cards.
extension Context {
    /// Makes sure that backups have a secret. A new code is shown before it is set, so none is ever used unseen.
    func settleBackupSecret(of machine: Machine, showing show: (RecoveryCode) async throws -> Void) async throws {
        let secret: BackupSecret
        if arguments.has(.ownPassphrase) {
            secret = .passphrase(try await passphrases.choose("backup passphrase", orReadFrom: .secretFile))
        } else if let path = arguments.value(of: .secretFile) {
            secret = try await givenSecret(at: path)
            guard machine.hasBackupSecret else { return try await machine.setBackupSecret(secret) }
            if try await machine.isBackupSecret(secret) {
                _ = try await wantsNewCode(on: machine, mayAsk: false)
                return
            }
            throw PairSafeError(
                .wrongPassphrase, "other-secret",
                "\(readable(path)) is not the secret of this machine's backups, so none was made. Leave out "
                    + "--secret-file to keep the secret, or change it with --new-code or --own-passphrase.")
        } else if try await arguments.has(.newCode) || !machine.hasBackupSecret
            ? true : wantsNewCode(on: machine, mayAsk: frontEnd.isInteractive)
        {
            let code = RecoveryCode.generate()
            try await show(code)
            secret = .code(code)
        } else {
            let name = try machine.recoveryCode() == nil ? "passphrase" : "recovery code"
            return frontEnd.show(.hint("This backup has the same \(name) as the last. --new-code replaces it."))
        }
        try await machine.setBackupSecret(secret)
    }

    /// A rekey shuts out a stolen machine, but that machine still knows the secret of the backups.
    private func wantsNewCode(on machine: Machine, mayAsk: Bool) async throws -> Bool {
        guard try await machine.isBackupSecretOld() else { return false }
        let risk =
            "The secret of your backups is from before a rekey. A stolen machine, or an old copy of one, could open this backup with it."
        guard mayAsk else {
            frontEnd.show(.notice("old-code", risk + " --new-code replaces it.", tone: .warning))
            return false
        }
        switch await frontEnd.ask(Query(topic: "new-code", text: risk + " Use a new recovery code?", usualAnswer: .yes))
        {
        case .yes: return true
        case .no: try await machine.keepBackupSecret()
        default: throw PairSafeError.interrupted
        }
        return false
    }

    /// Runs `body` with a backup's secret. A person who gives the wrong one may try again.
    func withBackupSecret<Result>(isPassphrase: Bool, _ body: (BackupSecret) async throws -> Result) async throws
        -> Result
    {
        if isPassphrase, let passphrase = try await passphrases.read(from: .secretFile) {
            return try await body(.passphrase(passphrase))
        }
        if arguments.has(.secretFile) { return try await body(.code(savedCode())) }
        let terminal = try passphrases.terminal(orElse: .secretFile, for: "secret")
        for attempt in 1...Passphrases.attempts {
            let secret: BackupSecret? =
                isPassphrase
                ? try await passphrases.type("The backup's passphrase: ", at: terminal).map { .passphrase($0) }
                : try await typedCode(at: terminal).map { .code($0) }
            guard let secret else { break }
            do {
                return try await body(secret)
            } catch let error as PairSafeError where error.cause == .wrongSecret && attempt < Passphrases.attempts {
                terminal.write("That does not open this backup. Try again.\n")
            }
        }
        throw PairSafeError(.wrongPassphrase, "no-secret", "The backup's secret was not given. Nothing was changed.")
    }

    /// A file that holds no code is a passphrase, unless it looks like a mistyped code.
    private func givenSecret(at path: [UInt8]) async throws -> BackupSecret {
        let saved = try await onOwnThread { try SavedSecret(contentsOfFile: path) }
        var reader = RecoveryCodeReader()
        let problems = saved.withBytes { reader.read($0) }
        if let code = reader.code { return .code(code) }
        guard problems.map(\.cause) == [.noCode] else {
            throw PairSafeError.usage(
                "\(readable(path)) holds no whole recovery code. To use it as a passphrase, add --own-passphrase.")
        }
        let passphrase = try saved.withBytes(Passphrase.init(bytes:))
        try passphrase.checkStrength()
        return .passphrase(passphrase)
    }

    /// Each card may come in a file of its own.
    private func savedCode() async throws -> RecoveryCode {
        let paths = arguments.values(of: .secretFile)
        var reader = RecoveryCodeReader()
        var problems: [PairSafeError] = []
        for path in paths {
            let saved = try await onOwnThread { try SavedSecret(contentsOfFile: path) }
            problems += saved.withBytes { reader.read($0) }.map {
                PairSafeError($0.kind, $0.code, "\(readable(path)): \($0.message)")
            }
        }
        if let code = reader.code {
            frontEnd.show(problems.map { .notice($0.code, $0.message, tone: .warning) })
            return code
        }
        let sentences = problems.prefix(8).map(\.message) + [Self.request(for: reader), "Nothing was changed."]
        throw PairSafeError(
            .wrongPassphrase, problems.first?.code ?? "too-few-cards",
            sentences.compactMap(\.self).joined(separator: " "))
    }

    /// Echoed, since it is too long to type blind, and so on the alternate screen, to keep it out of the scrollback.
    private func typedCode(at terminal: Terminal) async throws -> RecoveryCode? {
        await frontEnd.flush()
        terminal.setAlternateScreen(true)
        defer { terminal.setAlternateScreen(false) }
        terminal.say("Type the recovery code, or its cards, one to a line.")
        terminal.say("Case and spaces do not matter. An empty line gives up.")
        terminal.write("\n")
        var reader = RecoveryCodeReader()
        while reader.code == nil {
            terminal.write(reader.cardsMissing == nil ? "Code or card: " : "Next card: ")
            guard let line = try await typedLine(at: terminal) else { return nil }
            let problems = line.withBytes { reader.read($0) }
            for problem in problems { terminal.say(problem.message) }
            if let request = Self.request(for: reader) { terminal.say(request) }
        }
        return reader.code
    }

    /// Nil for an empty line.
    private func typedLine(at terminal: Terminal) async throws -> SavedSecret? {
        let line = try await onOwnThread { try SavedSecret(lineFrom: terminal.input.descriptor) }
        return line.withBytes { $0.allSatisfy { $0 <= 0x20 } } ? nil : line
    }

    private static func request(for reader: RecoveryCodeReader) -> String? {
        guard let missing = reader.cardsMissing, missing > 0 else { return nil }
        return "\(counted(missing, "more card")) of the same set \(missing == 1 ? "is" : "are") needed."
    }

    static let introductionOfCode: String = "Your recovery code. Write it down: it is not shown again."

    static func adviceOnCode(isReplacement: Bool) -> String {
        isReplacement
            ? "Backups made before now keep their old code or passphrase, and old cards open only those."
            : "It opens this backup and later ones. \"pairsafe cards\" splits it among people you trust."
    }

    /// `isOutputTaken` is true where the backup itself goes to standard output.
    func show(_ code: RecoveryCode, isReplacement: Bool, isOutputTaken: Bool) async throws {
        let (introduction, advice) = (Self.introductionOfCode, Self.adviceOnCode(isReplacement: isReplacement))
        guard frontEnd.isInteractive, let terminal = passphrases.terminal else {
            let event = JSONEvent("recovery-code", ["code": code.text])
            let tone: Output.Tone = isOutputTaken ? .highlightedNews : .highlightedResult
            frontEnd.show([.hint(introduction), Output(event, ["    " + code.text], tone: tone), .hint(advice)])
            return await frontEnd.flush()
        }
        await frontEnd.flush()
        terminal.setAlternateScreen(true)
        defer { terminal.setAlternateScreen(false) }
        terminal.say(introduction)
        terminal.write("\n    \(code.text)\n\n")
        terminal.say(advice)
        terminal.discardInput()
        terminal.write("\nPress Enter when you have written it down. ")
        _ = try await typedLine(at: terminal)
    }
}

extension Terminal {
    func say(_ text: String) {
        write(wrappedAtSpaces(text, to: size.columns).joined(separator: "\n") + "\n")
    }
}
