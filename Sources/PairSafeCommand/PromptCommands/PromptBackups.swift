import PairSafe
import PairSafeSystem

/// `backup` at the prompt, and the reminder at an opening.
struct PromptBackups: Sendable {
    let safe: OpenSafe
    /// Its keys are wiped, but it still holds the home.
    let machine: Machine
    let context: Context

    private var frontEnd: any FrontEnd { context.frontEnd }
    private var secrets: PromptSecrets { PromptSecrets(safe: safe, context: context) }

    func run(_ arguments: Arguments) async throws -> Bool {
        if arguments.has(.check) && arguments.has(.keysOnly) {
            throw PairSafeError.usage("--check and --keys-only cannot be used together.")
        }
        let path = arguments.operands[0].expandingTilde.bytes
        try secrets.checkSecretFile()
        try Self.requireFile(at: path)
        try await arguments.has(.check) ? check(path) : backUp(to: path, arguments)
        return true
    }

    func remind() async {
        guard let (state, date) = try? await safe.takeBackupReminder() else { return }
        let backup = "Your backup of \(localDate(date ?? 0))"
        let problem =
            switch state {
            case nil: "You have no backup of \(safe.name). If this machine or your passphrase is lost, so is the safe."
            case .rekeyed: "\(backup) is from before a rekey, and no longer opens \(safe.name)."
            case .needsReattach: "\(backup) is from before one of you moved to a new machine."
            default: "\(backup) lacks the changes made to \(safe.name) since."
            }
        let text = problem + " \"backup FILE\" makes one now."
        let event = JSONEvent(
            "notice", ["code": "backup-reminder", "message": text, "backup": state?.rawValue ?? "none"])
        frontEnd.show(Output(event, [text], tone: .news))
    }

    private func backUp(to path: [UInt8], _ arguments: Arguments) async throws {
        let unlocked = try await secrets.unlock()
        defer { unlocked.close() }
        let dialogue = BackupDialogue(frontEnd: frontEnd, options: arguments, path: path)
        let removals = safe.removalCount
        let target = try await dialogue.target(on: unlocked)
        try await context.settleBackupSecret(of: unlocked) {
            try await show($0, isReplacement: unlocked.hasBackupSecret)
        }
        try dialogue.tell(of: await safe.backUp(unlocked, to: target, judgedAfterRemovals: removals), madeAt: target)
    }

    private func check(_ path: [UInt8]) async throws {
        let backup = try await onOwnThread { try Backup(path: path) }
        let isGiven = context.arguments.has(.secretFile)
        let checked =
            isGiven
            ? try await context.withBackupSecret(isPassphrase: backup.needsPassphrase) {
                try await backup.check(with: $0, person: context.person)
            } : try await checkWithKeptSecret(backup)
        let gaps = try await safe.gaps(in: checked)
        let lacked = Set(gaps.flatMap(\.items).map(\.id))
        var names: [String: String] = [:]
        for item in try safe.items() + safe.trashedItems().map(\.item) where lacked.contains(item.id) {
            names[item.id] = readable(item.name)
        }
        let secret = isGiven ? "the secret" : "the secret that this machine keeps"
        let advice = "\"pairsafe backup --check FILE\" also proves your own copy of that secret."
        await frontEnd.page(
            BackupDialogue.description(of: checked, gaps: gaps, openedBy: secret)
                + CoverageReport(backup: checked, gaps: gaps, names: names).messages(atPrompt: true, isCut: false)
                + (isGiven ? [] : [.hint(advice)]))
        try BackupDialogue.requireUndamaged(checked)
    }

    private func checkWithKeptSecret(_ backup: Backup) async throws -> CheckedBackup {
        let otherSecret = PairSafeError(
            .wrongPassphrase, .wrongSecret,
            "This machine does not keep the secret of that backup. \"pairsafe backup --check FILE\" asks for it.")
        guard machine.hasBackupSecret else { throw otherSecret }
        let unlocked = try await secrets.unlock()
        defer { unlocked.close() }
        do {
            return try await safe.check(backup, withSecretOf: unlocked)
        } catch let error as PairSafeError where error.cause == .wrongSecret {
            throw otherSecret
        }
    }

    /// A lock wipes the screen at any moment, so the code counts only once the person has typed part of it back.
    private func show(_ code: RecoveryCode, isReplacement: Bool) async throws {
        guard let terminal = frontEnd as? TerminalFrontEnd else {
            return try await context.show(code, isReplacement: isReplacement, isOutputTaken: false)
        }
        let page = [
            Context.introductionOfCode, "", "    " + code.text, "", Context.adviceOnCode(isReplacement: isReplacement),
            "",
        ]
        var label = "When you have written it down, type its last four characters: "
        while let typed = try? await HeldLine(label, page: page, safe: safe).read(on: terminal) {
            let text = typed.withUTF8 { String(decoding: $0, as: UTF8.self) }.uppercased()
            if text.suffix(4).map({ $0 == "O" ? "0" : "IL".contains($0) ? "1" : $0 }) == Array(code.text.suffix(4)) {
                return
            }
            label = "Those are not its last four characters. Type them, or nothing to give up: "
        }
        var notice = Output.notice(
            "code-unused", "That recovery code was not confirmed, and opens nothing. No backup was made.",
            tone: .warning)
        notice.outlivesSafe = true
        frontEnd.show(notice)
        throw PairSafeError.interrupted
    }

    /// The prompt's own streams are taken, and a pipe could keep the machine's keys waiting for ever.
    private static func requireFile(at path: [UInt8]) throws {
        let named = try? Folder.current.status(of: path, followingLink: true)
        let isOwnStream = [BorrowedStream.input, .output, .errors].contains { stream in
            (try? File(duplicating: stream.descriptor).status()).flatMap { named?.isSameFile(as: $0) } == true
        }
        guard path == Array("-".utf8) || isOwnStream || (named?.kind ?? .regular) != .regular else { return }
        throw PairSafeError.usage(
            "\(readable(path)) is not a file that a backup can have. Name one; only \"pairsafe backup\" takes a pipe.")
    }
}
