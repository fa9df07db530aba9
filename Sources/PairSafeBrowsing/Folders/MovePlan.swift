import PairSafe

/// Works out the new paths for `mv`, as a shell would. A folder exists only while it holds an item, so one is made by
/// moving something into it.
package struct MovePlan {
    package private(set) var changes: [(item: Item, name: [UInt8])] = []
    /// The path that was moved to. A folder's ends in a slash.
    package let destination: [UInt8]

    package init(moving words: [Word], to target: Word, in tree: ItemTree) throws {
        var tree = tree
        var sources = try words.flatMap { try tree.nodes(named: $0) }
        let (path, isFolder) = try Self.resolve(target, for: sources, in: &tree)
        guard isFolder || sources.count == 1 else {
            throw PairSafeError.usage("There is no folder \(target.text). To make it, end its name with a slash.")
        }
        destination = path.isEmpty || !(isFolder || sources[0].isFolder) ? path : path + [.slash]
        // In "mv * Old/", the pattern also matches the destination.
        if sources.count > 1 { sources.removeAll { [destination] in $0.path == destination } }
        if let file = Self.file(onTheWayTo: destination, in: tree, but: sources) {
            throw PairSafeError(
                .failed, "not-a-folder", "\(readable(file)) is an item, not a folder. Nothing was moved.")
        }

        var seen: Set<Int> = []
        for source in sources {
            guard !source.isFolder || !destination.starts(with: source.path) else {
                let name = source.path.isEmpty ? "The whole safe" : readable(source.path)
                throw PairSafeError(.failed, "into-itself", "\(name) cannot move into itself. Nothing was moved.")
            }
            let ownName = ItemTree.baseName(of: Array(source.path.dropLast(source.isFolder ? 1 : 0)))
            let dropped = isFolder ? ownName.startIndex : source.path.count
            for index in source.range where seen.insert(index).inserted {
                let item = tree.items[index]
                let name = destination + item.name.dropFirst(dropped)
                if name != item.name { changes.append((item, name)) }
            }
        }
    }

    /// The path without a final slash, and whether things go inside it.
    private static func resolve(_ target: Word, for sources: [ItemTree.Node], in tree: inout ItemTree) throws -> (
        path: [UInt8], isFolder: Bool
    ) {
        guard !target.bytes.isEmpty else { throw PairSafeError.usage("An empty word is no name.") }
        let components = target.components.filter { $0.bytes != [.dot] }
        let path = Array(components.map(\.bytes).joined(separator: [.slash]))
        if path.isEmpty || tree.folder(path + [.slash]) != nil { return (path, true) }
        // Whoever moves a folder, or what is in it, to that folder's bare name means the top.
        if tree.isForPerson, let name = target.bareName, case let found = tree.folders(named: name), found.count == 1,
            !sources.contains(where: { $0.range.overlaps(found[0].range) })
        {
            return (Array(found[0].path.dropLast()), true)
        }
        if components.allSatisfy({ Pattern($0).isLiteral }) { return (path, target.bytes.last == .slash) }
        guard let found = try? tree.nodes(named: target), found.count == 1, found[0].isFolder else {
            throw PairSafeError.usage(
                "\(target.text) is a pattern, and does not match one folder. Quote it, if it is the new name.")
        }
        return (Array(found[0].path.dropLast()), true)
    }

    /// An item that stays, and has the name of a folder that the destination would make.
    private static func file(onTheWayTo folder: [UInt8], in tree: ItemTree, but sources: [ItemTree.Node]) -> [UInt8]? {
        folder.indices.lazy.filter { folder[$0] == .slash }.map { Array(folder[..<$0]) }.first { path in
            tree.hasItem(path) && tree.folder(path + [.slash]) == nil && !sources.contains { $0.path == path }
        }
    }
}
