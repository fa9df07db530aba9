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
    private static let shortestID: Int = 8

    package let items: [Item]
    /// The command that shows these items.
    package var lister: String = "ls"
    private lazy var byBaseName: [ArraySlice<UInt8>: [Int]] = Dictionary(grouping: items.indices) {
        Self.baseName(of: items[$0].name)
    }
    private lazy var byStartOfID: [Substring: [Int]] = Dictionary(grouping: items.indices) {
        items[$0].id.prefix(Self.shortestID)
    }

    package init(_ items: [Item]) { self.items = items }

    /// All items, or those of an album, which must exist.
    package init(of safe: OpenSafe, album: [UInt8]? = nil) throws {
        items = try album.map { album in try safe.items().filter { $0.albums.contains(album) } } ?? safe.items()
        if let album, items.isEmpty { throw PairSafeError.noSuchAlbum(album) }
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

    /// Tries a word as a pattern, a path, a base name and an ID, in that order.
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
        guard candidates.isEmpty else {
            let examples = candidates.prefix(3).map { readable(items[$0].name) } + (candidates.count > 3 ? ["..."] : [])
            return PairSafeError(
                .failed, "ambiguous-item",
                "\(word.text) could be \(candidates.count) items (\(examples.joined(separator: ", "))). Give the whole path."
            )
        }
        let looksDeeper = isPattern && !word.bytes.contains(.slash)
        let advice = looksDeeper ? "**/\(word.text) would look in every folder." : "\"\(lister)\" shows what is there."
        return PairSafeError(.failed, "no-such-item", "No item matches \(word.text). \(advice)")
    }
}
