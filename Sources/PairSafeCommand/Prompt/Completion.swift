import PairSafe
import PairSafeBrowsing

/// What Tab does to the word before the cursor.
struct Completion: Equatable, Sendable {
    /// Where the word starts in the line.
    let start: Int
    /// The word, made longer. Nil if the candidates have nothing more in common.
    let replacement: String?
    /// The last component of each candidate, for showing.
    let candidates: [String]

    init(of line: [UInt8], items: () -> [Item], trashed: () -> [Item] = { [] }) {
        let split = SplitLine(line)
        var earlier = split.words
        let word = split.endsInWord ? earlier.removeLast() : Word(startingAt: line.count)
        let found = Self.candidates(for: word, after: earlier, items: items, trashed: trashed)
        start = word.start
        candidates = found.map { path in
            readable(Array(path[((path.dropLast().lastIndex(of: .slash) ?? -1) + 1)...]))
        }
        var common = found.reduce(found.first ?? []) { common, next in zip(common, next).prefix { $0 == $1 }.map(\.0) }
        if found.count > 1 { common.removeLast(unfinishedCharacterLength(at: common)) }
        guard found.count == 1 || common.count > word.bytes.count else {
            replacement = nil
            return
        }
        // A tilde or a dash that was typed bare keeps its meaning.
        let isOption = word.has("-", at: 0) && common.starts(with: "--".utf8)
        let bare = isOption ? common.count : word.tilde?.length ?? 0
        let ending = found.count == 1 && common.last != .slash ? " " : ""
        replacement = readable(Array(common.prefix(bare))) + quoted(Array(common.dropFirst(bare))) + ending
    }

    private static func candidates(for word: Word, after earlier: [Word], items: () -> [Item], trashed: () -> [Item])
        -> [[UInt8]]
    {
        func among(_ names: [String]) -> [[UInt8]] {
            names.map { Array($0.utf8) }.filter { $0.starts(with: word.bytes) }
        }
        let commands = PromptCommand.allCases.map(\.rawValue)
        guard let first = earlier.first else { return among(commands) }
        guard let command = PromptCommand(typed: first.text) else { return [] }
        let options = among(command.usage.options.map(\.spelling))
        if word.has("-", at: 0), !options.isEmpty { return options }
        func albums() -> [[UInt8]] { Album.all(among: items()).map(\.name).filter { $0.starts(with: word.bytes) } }
        switch command.usage.options.first(where: { $0.spelling == earlier.last?.text }) {
        case .album: return albums()
        case .type: return among(ItemType.allCases.map(\.rawValue))
        case .sort: return among(ItemFilter.Order.allCases.map(\.rawValue))
        case .graphics: return among(GraphicsChoice.allCases.map(\.rawValue))
        case .by: return among(["partner", "you"])
        case .action: return among(LogFilter.actions.map(\.rawValue))
        case .size, .taken, .date: return []
        case .into: return names(for: word, in: ItemTree(items())).filter { $0.last == .slash }
        default: break
        }
        let position = earlier.dropFirst().count { !$0.looksLikeOption }
        switch command {
        case .add, .import, .backup:
            return paths(for: word)
        case .ls, .view, .browse, .rm, .similar, .mv, .log, .date:
            return names(for: word, in: ItemTree(items()))
        case .trash, .restore:
            let isFromTrash = command == .restore || earlier.contains { $0.text == Option.empty.spelling }
            return names(for: word, in: ItemTree(isFromTrash ? trashed() : items()))
        case .album:
            if position == 0 { return among(OrganisingCommands.AlbumAction.allCases.map(\.rawValue)) }
            if position == 1 { return albums() }
            switch OrganisingCommands.AlbumAction(rawValue: earlier[1].text) {
            case .add: return names(for: word, in: ItemTree(items()))
            case .remove: return names(for: word, in: ItemTree(items().filter { $0.albums.contains(earlier[2].bytes) }))
            case .list, .rename, .delete, nil: return []
            }
        case .note, .copy:
            return position == 0 ? names(for: word, in: ItemTree(items())) : []
        case .capture:
            return position == 0 ? among(["photo", "video"]) : options
        case .mount:
            return paths(for: word).filter { $0.last == .slash }
        case .export:
            let names = names(for: word, in: ItemTree(items()))
            let folders = position == 0 ? [] : paths(for: word).filter { $0.last == .slash }
            return names + Set(folders).subtracting(names).sorted { $0.precedes($1) }
        case .inbox:
            return position == 0 ? among(["accept", "discard"]) : []
        case .policy:
            return among(position == 0 ? ["export", "nearby", "reads"] : position == 1 ? ["off", "on"] : [])
        case .help:
            return position == 0 ? among(commands) : []
        case .search, .unmount, .verify, .sync, .status, .rekey, .wait, .lock:
            return options
        }
    }

    private static func paths(for word: Word) -> [[UInt8]] {
        if word.tilde?.length == word.bytes.count { return [word.bytes + [.slash]] }
        let stem = ItemTree.baseName(of: word.bytes)
        let (typed, folder) = (word.bytes.dropLast(stem.count), Array(word.expandingTilde.bytes.dropLast(stem.count)))
        return LocalPaths.names(in: folder).filter { $0.starts(with: stem) && ($0.first != .dot || !stem.isEmpty) }
            .map { Array(typed) + $0 + (LocalPaths.isFolder(folder + $0) ? [.slash] : []) }
    }

    /// What is in the folder typed so far; failing that, the items whose base name starts this way.
    private static func names(for word: Word, in tree: ItemTree) -> [[UInt8]] {
        let folder = Array(word.bytes.dropLast(ItemTree.baseName(of: word.bytes).count))
        let paths = (tree.folder(folder).map(tree.children) ?? []).map(\.path).filter { $0.starts(with: word.bytes) }
        guard paths.isEmpty, folder.isEmpty else { return paths }
        let matches = tree.items.map(\.name).filter { ItemTree.baseName(of: $0).starts(with: word.bytes) }
        let baseNames = matches.map { Array(ItemTree.baseName(of: $0)) }
        return Set(baseNames).count == matches.count ? baseNames : matches
    }
}
