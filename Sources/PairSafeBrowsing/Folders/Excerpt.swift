import PairSafe

/// The part of a safe that decides what some words mean. An `ItemTree` of it answers for those words as the whole safe
/// would, and takes no longer to make in a large safe than in a small one.
package struct Excerpt {
    private let words: [Word]
    private let isForPerson: Bool
    /// Nil if only the whole safe will do: for a pattern, for the top folder, and for no word at all.
    private var queries: [ItemQuery]?

    /// `destination` is where `mv` is to put them.
    package init(naming words: [Word], destination: Word? = nil, isForPerson: Bool) {
        (self.words, self.isForPerson) = (words, isForPerson)
        let paths = words.compactMap(Self.literalPath)
        guard !words.isEmpty, paths.count == words.count, !paths.contains([]) else { return }
        var wanted = zip(words, paths).flatMap { word, path -> [ItemQuery] in
            let id: [ItemQuery] = word.bytes.count >= ItemTree.shortestID ? [.startOfID(word.text.lowercased())] : []
            return [.path(path), .baseName(word.bytes)] + id
        }
        wanted.append(folders(at: paths, orNamedBy: words, isWhole: true))
        if let destination {
            guard let path = Self.literalPath(destination) else { return }
            let ways = (path + [.slash]).enumerated().filter { $1 == .slash }.map { Array(path[..<$0.offset]) }
            wanted += ways.map(ItemQuery.path) + [folders(at: ways, orNamedBy: [destination], isWhole: false)]
        }
        queries = wanted
    }

    package func tree(of safe: OpenSafe) throws -> ItemTree { try tree { try $0.map(safe.items) ?? safe.items() } }

    /// `items` answers the queries, or gives all items for nil.
    func tree(from items: ([ItemQuery]?) throws -> [Item]) throws -> ItemTree {
        var tree = ItemTree(try items(queries))
        tree.isForPerson = isForPerson
        guard isForPerson, queries != nil, words.contains(where: { (try? tree.nodes(named: $0)) == nil }) else {
            return tree
        }
        // What a person may have meant can be anywhere.
        tree = ItemTree(try items(nil))
        tree.isForPerson = true
        return tree
    }

    /// These items, and the others that lie directly in their folders.
    package static func neighbours(of items: [Item], in safe: OpenSafe) throws -> [Item] {
        let folders = Set(items.map { $0.name[..<ItemTree.baseName(of: $0.name).startIndex] })
        return try safe.items([.folders({ folders.contains($0[...]) }, isWhole: true)])
    }

    private static func literalPath(_ word: Word) -> [UInt8]? {
        let components = word.components.filter { $0.bytes != [.dot] }
        guard components.allSatisfy({ Pattern($0).isLiteral }) else { return nil }
        return Array(components.map(\.bytes).joined(separator: [.slash]))
    }

    private func folders(at paths: [[UInt8]], orNamedBy words: [Word], isWhole: Bool) -> ItemQuery {
        let (paths, names) = (
            Set(paths.map { $0[...] }), Set(isForPerson ? words.compactMap { $0.bareName?[...] } : [])
        )
        // Hashing every start of a deep path would take quadratic time.
        let lengths = Set(paths.map(\.count))
        return .folders(
            { folder in
                folder.split(separator: .slash).contains {
                    names.contains($0) || (lengths.contains($0.endIndex) && paths.contains(folder[..<$0.endIndex]))
                }
            }, isWhole: isWhole)
    }
}
