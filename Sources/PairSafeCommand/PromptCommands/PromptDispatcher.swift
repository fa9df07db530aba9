import PairSafe
import PairSafeBrowsing

/// Hands each command at the prompt to the type that does it.
struct PromptDispatcher: Sendable {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let exports: RunningExports
    let backups: PromptBackups
    let itemSearch: ItemSearch
    let graphics: GraphicsChoice?
    let locked: Reply<LockReason>
    let lock: @Sendable () -> Void

    /// Returns false if the command ran but left something undone.
    func perform(_ words: [Word]) async throws -> Bool {
        let name = words.first?.text ?? ""
        guard let command = PromptCommand(typed: name) else { throw Self.unknown(name) }
        let arguments = try Arguments(Array(words.dropFirst()), knowing: command.usage.options + [.help])
        if arguments.has(.help) {
            frontEnd.show(Help.details(of: command))
            return true
        }
        try arguments.check(against: command, alsoAllowing: [])
        if command != .wait { safe.noteActivity() }
        return try await Freshness(of: command, arguments, isInteractive: frontEnd.isInteractive).run(
            in: safe, on: frontEnd
        ) {
            try await perform(command, arguments)
        }
    }

    private func perform(_ command: PromptCommand, _ arguments: Arguments) async throws -> Bool {
        if arguments.has(.removed) {
            return try await UnseenRemovalCommands(safe: safe, frontEnd: frontEnd).perform(command, arguments)
        }
        if [.rm, .restore].contains(command), arguments.operands.isEmpty {
            throw PairSafeError.usage("\"\(command.rawValue)\" needs NAME.... Usage: \(command.synopsis)")
        }
        let (words, status) = (arguments.operands, StatusCommands(safe: safe, frontEnd: frontEnd))
        let (removal, organising) = (
            RemovalCommands(safe: safe, frontEnd: frontEnd), OrganisingCommands(safe: safe, frontEnd: frontEnd)
        )
        switch command {
        case .add: return try await AddCommands(safe: safe, frontEnd: frontEnd).add(arguments)
        case .import: return try await ImportCommand(safe: safe, frontEnd: frontEnd).run(arguments)
        case .copy: try await CopyCommand(safe: safe, frontEnd: frontEnd).copy(words[0])
        case .backup: return try await backups.run(arguments)
        case .capture: try await AddCommands(safe: safe, frontEnd: frontEnd).capture(arguments)
        case .note: try await NoteCommand(safe: safe, frontEnd: frontEnd).note(words)
        case .export:
            return try await ExportCommand(safe: safe, frontEnd: frontEnd, commands: exports.commands).export(arguments)
        case .mount: try await exports.mount(on: words[0])
        case .unmount: try await exports.unmount()
        case .ls: try await ListCommand(safe: safe, frontEnd: frontEnd).list(arguments)
        case .view: try await ViewCommands(safe: safe, frontEnd: frontEnd, graphics: graphics).view(arguments)
        case .browse: try await ViewCommands(safe: safe, frontEnd: frontEnd, graphics: graphics).browse(arguments)
        case .search: try await SearchCommand(safe: safe, frontEnd: frontEnd, itemSearch: itemSearch).search(arguments)
        case .similar:
            try await SimilarCommand(safe: safe, frontEnd: frontEnd, itemSearch: itemSearch, graphics: graphics)
                .similar(arguments)
        case .inbox: try await InboxCommand(safe: safe, frontEnd: frontEnd).inbox(arguments)
        case .mv: try await organising.move(words)
        case .album: try await organising.album(arguments)
        case .date: try await DateCommand(safe: safe, frontEnd: frontEnd).run(arguments)
        case .rm: try await removal.remove(words, isConfirmed: arguments.has(.yes))
        case .trash: try await removal.trash(arguments)
        case .restore: try await removal.restore(words)
        case .verify: return try await status.verify(repair: arguments.has(.repair))
        case .sync: try await status.sync()
        case .status: try status.showStatus()
        case .policy: try await status.policy(words.map(\.text))
        case .log: try await LogCommand(safe: safe, frontEnd: frontEnd).show(arguments)
        case .rekey: try await safe.rekey()
        case .wait: return try await wait()
        case .help: try await help(on: arguments.operands.first?.text)
        case .lock: lock()
        }
        return true
    }

    private static func unknown(_ name: String) -> PairSafeError {
        if Answer(yesOrNo: name) != nil { return .usage("No question is waiting for that answer.") }
        guard Command(rawValue: name) != nil || !Command.group(name).isEmpty else { return PromptCommand.unknown(name) }
        let advice = PromptCommand.synonyms[name].map { " Or did you mean \"\($0)\"?" } ?? ""
        return .usage("\"\(name)\" is a command of the program: lock the safe, then run \"pairsafe \(name)\"." + advice)
    }

    private func help(on name: String?) async throws {
        guard let name else { return await frontEnd.page(Help.prompt()) }
        guard let command = PromptCommand(typed: name) else { throw Self.unknown(name) }
        frontEnd.show(Help.details(of: command))
    }

    private func wait() async throws -> Bool {
        if frontEnd.isInteractive {
            frontEnd.show(.hint("Waiting until \(safe.partner) leaves. Ctrl-C stops waiting."))
        }
        guard let reason = await locked.value() else { throw PairSafeError.interrupted }
        return !reason.isCutOff
    }
}
