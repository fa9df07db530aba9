import PairSafe
import PairSafeMedia

/// What each command at the prompt does.
struct PromptActions: Sendable {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let exports: RunningExports
    let finder: ItemSearch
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
            return try await UnseenRemovalActions(safe: safe, frontEnd: frontEnd).perform(command, arguments)
        }
        if [.rm, .restore].contains(command), arguments.operands.isEmpty {
            throw PairSafeError.usage("\"\(command.rawValue)\" needs NAME.... Usage: \(command.synopsis)")
        }
        switch command {
        case .add:
            guard let name = arguments.value(of: .name) else {
                return try await add(arguments.operands, moving: arguments.has(.move))
            }
            guard !arguments.has(.move) else { throw PairSafeError.usage("--move and --name cannot be used together.") }
            try await add(named: name, from: arguments.operands)
        case .export:
            guard let shellCommand = arguments.value(of: .toCommand) else {
                return try await export(arguments.operands, album: arguments.value(of: .album))
            }
            guard !arguments.has(.album) else {
                throw PairSafeError.usage("--to-command takes one item, not an album.")
            }
            try await export(arguments.operands, toCommand: shellCommand)
        case .note: try await note(arguments.operands)
        case .capture: try await capture(arguments)
        case .mount: try await exports.mount(on: arguments.operands[0])
        case .unmount: try await exports.unmount()
        case .verify: return try await verify(repair: arguments.has(.repair))
        case .wait: return try await wait()
        case .ls: try await list(arguments)
        case .view: try await view(arguments)
        case .browse: try await browse(arguments)
        case .rm: try await remove(arguments.operands, isConfirmed: arguments.has(.yes))
        case .search: try await search(arguments)
        case .similar: try await similar(arguments)
        case .inbox: try await inbox(arguments)
        case .mv: try await move(arguments.operands)
        case .album: try await album(arguments.operands)
        case .trash: try await trash(arguments)
        case .restore: try await restore(arguments.operands)
        case .sync: try await sync()
        case .status: try showStatus()
        case .rekey: try await safe.rekey()
        case .policy: try await policy(arguments.operands.map(\.text))
        case .log: try await showLog()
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

    private func add(_ words: [Word], moving: Bool) async throws -> Bool {
        let paths = try await onOwnThread { try words.flatMap(LocalPaths.expand) }
        let report = try await moving ? safe.moveIn(paths) : safe.add(paths)
        var event = JSONEvent(
            "added",
            ["items": report.added, "bytes": report.bytes, "duplicates": report.duplicates, "skipped": report.skipped])
        if moving { event.add("deleted", report.deleted) }
        let rest = tally([(report.duplicates, "already in the safe"), (report.skipped, "skipped")])
        frontEnd.show(Output(event, [Self.summary("Added", report.added, bytes: report.bytes, rest: rest)]))
        if report.deleted > 0 {
            let warning = "That is not secure erasure: free space, snapshots and backups may keep the content."
            frontEnd.show(.notice("originals-deleted", "Deleted \(counted(report.deleted, "original")). \(warning)"))
        }
        return report.skipped == 0
    }

    private func export(_ words: [Word], album: [UInt8]?) async throws -> Bool {
        guard words.count > 1 || album != nil, let destination = words.last?.expandingTilde.bytes, !destination.isEmpty
        else {
            throw PairSafeError.usage("\"export\" needs NAME... DEST: items, and a folder to write to.")
        }
        guard words.last?.text != "-" else {
            throw PairSafeError.usage(
                "\"export\" writes to a folder, and \"-\" is none. --to-command pipes an item to a program, and ./- names a folder of that name."
            )
        }
        var tree = ItemTree(try items(in: album))
        let items = words.count == 1 ? tree.items : try tree.select(words.dropLast())
        let report = try await safe.export(items, to: destination)
        let event = JSONEvent(
            "exported",
            ["items": report.exported, "bytes": report.bytes, "skipped": report.skipped, "damaged": report.damaged])
        let rest = tally([(report.skipped, "skipped"), (report.damaged, "damaged")])
        frontEnd.show(Output(event, [Self.summary("Exported", report.exported, bytes: report.bytes, rest: rest)]))
        return report.skipped == 0 && report.damaged == 0
    }

    private static func summary(_ verb: String, _ count: Int, bytes: Int, rest: String) -> String {
        "\(verb) \(counted(count, "item")) (\(byteCount(bytes)))" + (rest.isEmpty ? "." : "; \(rest).")
    }

    private func remove(_ words: [Word], isConfirmed: Bool) async throws {
        var tree = ItemTree(try safe.items())
        let items = try tree.select(words)
        if !isConfirmed, !items.isEmpty {
            let what = Self.describe(items)
            if frontEnd.isInteractive, !items.contains(where: \.isDamaged) {
                let offer = Query(
                    topic: "trash", text: "Put \(what) in the trash, so that you can change your mind?",
                    usualAnswer: .yes)
                switch await frontEnd.ask(offer) {
                case .yes: return try await trash(items)
                case .no: break
                default: throw PairSafeError.nothingRemoved
                }
            }
            try await frontEnd.confirmRemoval(of: items.count, asking: "Remove \(what) for both of you, for good?")
        }
        try await safe.remove(items)
        frontEnd.show(.removed(items.count))
    }

    private func sync() async throws {
        try await safe.sync()
        frontEnd.show(.notice("synced", "Both machines hold the same items.", tone: .result))
    }

    private func verify(repair: Bool) async throws -> Bool {
        let report = try await safe.verify(repair: repair)
        frontEnd.show(.verified(report))
        if report.damaged > 0, !repair {
            frontEnd.show(.hint("\"verify --repair\" mends them from \(safe.partner)'s copy."))
        }
        return report.damaged == 0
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
