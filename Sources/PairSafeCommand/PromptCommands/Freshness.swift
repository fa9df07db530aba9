import PairSafe
import PairSafeBrowsing

/// How much of the partner's doings a prompt command must have before it runs.
enum Freshness {
    /// It does not look at the items, or the library catches up for it.
    case any
    /// Names, albums, the trash, notes and removals. These overtake large items.
    case changes
    /// Also the items that are on their way, unless each of these words names one that is here.
    case items(unlessNamed: [Word]?)

    init(of command: PromptCommand, _ arguments: Arguments, isInteractive: Bool) {
        let words = arguments.operands
        switch command {
        case .add, .import, .backup, .capture, .inbox, .unmount, .sync, .status, .rekey, .policy, .help, .wait, .lock:
            self = .any
        case .ls, .rm, .browse, .note, .restore, .mount, .log, .copy:
            self = .changes
        case .verify:
            self = .items(unlessNamed: nil)
        case .view, .similar:
            self = .items(unlessNamed: words.isEmpty ? nil : words)
        case .export:
            let names = arguments.has(.toCommand) ? words : words.dropLast()
            self = .items(unlessNamed: names.isEmpty ? nil : names)
        case .date:
            let names = arguments.has(.forget) ? words : Array(words.dropFirst())
            self = .items(unlessNamed: names.isEmpty ? nil : names)
        case .mv:
            self = .items(unlessNamed: words.dropLast())
        case .trash:
            if words.isEmpty || arguments.has(.empty) {
                self = arguments.narrowsItems ? .items(unlessNamed: nil) : .changes
            } else {
                self = .items(unlessNamed: words)
            }
        case .search:
            self = arguments.has(.wait) || !(isInteractive || arguments.has(.now)) ? .items(unlessNamed: nil) : .changes
        case .album:
            switch OrganisingCommands.AlbumAction(rawValue: words.first?.text ?? "") {
            case .add, .remove:
                self = .items(unlessNamed: words.count == 2 && arguments.narrowsItems ? nil : Array(words.dropFirst(2)))
            case .rename, .delete: self = .items(unlessNamed: nil)
            case .list, nil: self = .changes
            }
        }
    }

    /// Runs `body` on a view that is fresh enough. Returns false if that failed, or had to leave items out.
    func run(in safe: OpenSafe, on frontEnd: any FrontEnd, _ body: () async throws -> Bool) async throws -> Bool {
        if case .any = self { return try await body() }
        let arriving = try await safe.catchUp()
        guard arriving > 0 else { return try await body() }
        let what = "\(counted(arriving, "item")) from \(safe.partner)"
        guard case .items(let words) = self else {
            defer { frontEnd.show(.notice("arriving", "Not counting \(what), still on the way.")) }
            return try await body()
        }
        if let words, case var tree = try Excerpt(naming: words, isForPerson: false).tree(of: safe),
            words.allSatisfy({ tree.namesOneItem($0) })
        {
            return try await body()
        }
        frontEnd.show(.notice("arriving", "Waiting for \(what)..."))
        let leftOut = try await safe.awaitItems()
        guard leftOut > 0 else { return try await body() }
        let text =
            "This left out \(counted(leftOut, "item")) from \(safe.partner) that could not be copied here. \"sync\" says why."
        defer { frontEnd.show(.notice("left-out", text, tone: .warning)) }
        _ = try await body()
        return false
    }
}
