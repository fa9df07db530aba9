import PairSafe
import PairSafeMedia

/// A safe's items as files and folders. They are sorted by name, so a folder is one range of them.
package struct ItemTree {
    /// An item, or a folder with all that is below it.
    package struct Node: Hashable {
        /// A folder's ends in a slash, except the root's, which is empty.
        package let path: [UInt8]
        package let range: Range<Int>

        package var isFolder: Bool { path.last == .slash || path.isEmpty }
    }

    /// A shorter start of an ID could be an ordinary word.
    static let shortestID: Int = 8

    package let items: [Item]
    /// The command that shows these items.
    package var lister: String = "ls"
    /// If so, a folder's name stands for its path, and a name that is wrong only in case gets a suggestion.
    package var isForPerson: Bool = false
    private lazy var byBaseName: [ArraySlice<UInt8>: [Int]] = Dictionary(grouping: items.indices) {
        Self.baseName(of: items[$0].name)
    }
    private lazy var byStartOfID: [Substring: [Int]] = Dictionary(grouping: items.indices) {
        items[$0].id.prefix(Self.shortestID)
    }

    package init(_ items: [Item]) { self.items = items }

    /// All items, or those of an album, which must exist.
    package init(of safe: OpenSafe, album: [UInt8]? = nil) throws {
        try self.init(of: safe, album: album, isForPerson: false)
    }

    package init(of safe: OpenSafe, album: [UInt8]?, isForPerson: Bool) throws {
        self.isForPerson = isForPerson
        items = try album.map { album in try safe.items([.filed]).filter { $0.albums.contains(album) } } ?? safe.items()
        guard let album, items.isEmpty else { return }
        let (error, albums) = (PairSafeError.noSuchAlbum(album), isForPerson ? try safe.albums().map(\.name) : [])
        guard let meant = albums.map(readable).first(where: readable(album).isSpelledLike) else { throw error }
        throw PairSafeError(error.kind, error.code, "There is no album \(readable(album)). Did you mean \(meant)?")
    }

    package static func baseName(of path: [UInt8]) -> ArraySlice<UInt8> {
        path[((path.lastIndex(of: .slash) ?? -1) + 1)...]
    }

    package var root: Node { Node(path: [], range: items.indices) }

    /// `path` ends in a slash.
    package func folder(_ path: [UInt8]) -> Node? {
        let range = range(startingWith: path)
        return range.isEmpty ? nil : Node(path: path, range: range)
    }

    /// The folders of this name, at any depth.
    package func folders(named name: [UInt8]) -> [Node] {
        foldersAtAnyDepth(in: [root]).filter { Self.baseName(of: $0.path.dropLast()) == name[...] }
    }

    func hasItem(_ path: [UInt8]) -> Bool { index(ofItem: path) != nil }

    package func children(of folder: Node) -> [Node] {
        var (nodes, index) = ([Node](), folder.range.lowerBound)
        while index < folder.range.upperBound {
            let name = items[index].name
            let inner = name[folder.path.count...].firstIndex(of: .slash).flatMap { self.folder(Array(name[...$0])) }
            nodes.append(inner ?? item(at: index))
            index = max(index + 1, inner?.range.upperBound ?? 0)
        }
        return nodes
    }

    /// The items in these nodes, once each, in order.
    package func items(in nodes: [Node]) -> [Item] {
        var (result, next) = ([Item](), 0)
        for range in nodes.map(\.range).sorted(by: { $0.lowerBound < $1.lowerBound }) where range.upperBound > next {
            result += items[max(next, range.lowerBound)..<range.upperBound]
            next = range.upperBound
        }
        return result
    }

    /// Throws unless every word names something.
    package mutating func select(_ words: [Word]) throws -> [Item] {
        items(in: try words.flatMap { try nodes(named: $0) })
    }

    /// False for a folder, a pattern and a name that is unknown, all of which may stand for more than is here.
    package mutating func namesOneItem(_ word: Word) -> Bool {
        word.components.allSatisfy { Pattern($0).isLiteral }
            && (try? nodes(named: word))?.contains(where: \.isFolder) == false
    }

    /// Tries a word as a pattern, a path, a base name and an ID, in that order. For a person, then as a folder's name.
    package mutating func nodes(named word: Word) throws -> [Node] {
        guard !word.bytes.isEmpty else { throw PairSafeError.usage("An empty word names no item.") }
        let components = word.components.filter { $0.bytes != [.dot] }
        if components.isEmpty { return [root] }
        let (patterns, wantsFolder) = (components.map(Pattern.init), word.bytes.last == .slash)
        let isPattern = !patterns.allSatisfy(\.isLiteral)
        let found = isPattern ? matches(of: patterns).filter { $0.isFolder || !wantsFolder } : []
        if !found.isEmpty { return found }

        let path = Array(components.map(\.bytes).joined(separator: [.slash]))
        if !wantsFolder, let index = index(ofItem: path) { return [item(at: index)] }
        if let folder = folder(path + [.slash]) { return [folder] }
        let candidates = byBaseName[word.bytes[...]] ?? indices(withID: word.text.lowercased())
        if isForPerson, candidates.isEmpty, let name = word.bareName, case let found = folders(named: name),
            !found.isEmpty
        {
            guard found.count == 1 else { throw ambiguity(of: word, "folders", among: found.map(\.path)) }
            return found
        }
        guard candidates.count == 1 else { throw failure(of: word, candidates: candidates, isPattern: isPattern) }
        return candidates.map(item(at:))
    }

    private func index(ofItem path: [UInt8]) -> Int? {
        range(startingWith: path).first.flatMap { items[$0].name == path ? $0 : nil }
    }

    private func item(at index: Int) -> Node { Node(path: items[index].name, range: index..<index + 1) }

    private mutating func indices(withID start: String) -> [Int] {
        guard start.utf8.count >= Self.shortestID else { return [] }
        return (byStartOfID[start.prefix(Self.shortestID)] ?? []).filter { items[$0].id.hasPrefix(start) }
    }

    private func matches(of patterns: [Pattern]) -> [Node] {
        var nodes = [root]
        for (index, pattern) in patterns.enumerated() {
            let folders = nodes.filter(\.isFolder)
            if pattern.isAnyDepth, index < patterns.count - 1 {
                nodes = foldersAtAnyDepth(in: folders)
                continue
            }
            nodes = folders.flatMap { folder in
                children(of: folder).filter {
                    pattern.matches($0.path[folder.path.count...].dropLast($0.isFolder ? 1 : 0))
                }
            }
        }
        return nodes.sorted { $0.range.lowerBound < $1.range.lowerBound }
    }

    private func foldersAtAnyDepth(in folders: [Node]) -> [Node] {
        var (seen, waiting) = (Set<Node>(), folders)
        while let folder = waiting.popLast() {
            if seen.insert(folder).inserted { waiting += children(of: folder).filter(\.isFolder) }
        }
        return seen.sorted { $0.path.precedes($1.path) }
    }

    private func range(startingWith prefix: [UInt8]) -> Range<Int> {
        items[...].run(after: { $0.name.precedes(prefix) }, while: { $0.name.starts(with: prefix) }).indices
    }

    private func failure(of word: Word, candidates: [Int], isPattern: Bool) -> PairSafeError {
        guard candidates.isEmpty else { return ambiguity(of: word, "items", among: candidates.map { items[$0].name }) }
        if isForPerson, case let alike = namesInAnotherCase(word), !alike.isEmpty {
            let names = alike.prefix(3).joined(separator: " or ")
            return PairSafeError(.failed, "no-such-item", "No item matches \(word.text). Did you mean \(names)?")
        }
        let looksDeeper = isPattern && !word.bytes.contains(.slash)
        let advice = looksDeeper ? "**/\(word.text) would look in every folder." : "\"\(lister)\" shows what is there."
        return PairSafeError(.failed, "no-such-item", "No item matches \(word.text). \(advice)")
    }

    private func ambiguity(of word: Word, _ kind: String, among paths: [[UInt8]]) -> PairSafeError {
        let examples = (paths.prefix(3).map(readable) + (paths.count > 3 ? ["..."] : [])).joined(separator: ", ")
        return PairSafeError(
            .failed, "ambiguous-item",
            "\(word.text) could be \(paths.count) \(kind) (\(examples)). Give the whole path.")
    }

    /// The paths of the folders and items that the word would name, but for its case.
    private func namesInAnotherCase(_ word: Word) -> [String] {
        let parts = word.components.filter { $0.bytes != [.dot] }.map(\.bytes)
        let (typed, isBare) = (readable(Array(parts.joined(separator: [.slash]))).lowercased(), word.bareName != nil)
        let folders = foldersAtAnyDepth(in: [root]).map { Array($0.path.dropLast()) }
        return (folders + (word.bytes.last == .slash ? [] : items.map(\.name))).filter { path in
            readable(isBare ? Array(Self.baseName(of: path)) : path).lowercased() == typed
        }.map(readable)
    }
}
