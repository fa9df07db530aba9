import PairSafe

/// What `ls` shows.
struct Listing {
    var tree: ItemTree
    let partner: String
    let isLong: Bool

    /// Each row is made when it is read, so that a long list can be written out in parts.
    mutating func everyDepth(of words: [Word]) throws -> LazyMapSequence<[Item], Message> {
        (words.isEmpty ? tree.items : try tree.select(words)).lazy.map(row(for:))
    }

    /// A folder is one row, unless it is all that a word names.
    mutating func oneLevel(of words: [Word]) throws -> [Message] {
        let groups = words.isEmpty ? [[tree.root]] : try words.map { try tree.nodes(named: $0) }
        return groups.flatMap { $0.count == 1 && $0[0].isFolder ? tree.children(of: $0[0]) : $0 }
            .map { $0.isFolder ? row(forFolder: $0) : row(for: tree.items[$0.range.lowerBound]) }
    }

    func row(for item: Item) -> Message {
        let name = readable(item.name)
        var event = JSONEvent(
            "item",
            [
                "id": item.id, "name": name, "size": item.size, "modified": Int(item.modified),
                "added": Int(item.added),
                "mine": item.isMine,
            ])
        if !name.utf8.elementsEqual(item.name) {
            event.add("name_hex", item.name.map { hexadecimal($0, digits: 2) }.joined())
        }
        if item.isDamaged { event.add("damaged", true) }
        let details =
            isLong ? "\(item.id.prefix(12))  \(localDate(item.modified))  \(item.isMine ? "you" : partner)" : ""
        return Message(event, [line(details, size: item.size, name)])
    }

    private func row(forFolder folder: ItemTree.Node) -> Message {
        let size = tree.items[folder.range].lazy.map(\.size).clampedSum
        return Message(
            nil, [line("", size: size, "\(readable(folder.path))  (\(counted(folder.range.count, "item")))")])
    }

    private func line(_ details: String, size: Int, _ name: String) -> String {
        let size = byteCount(size)
        let start = isLong ? padded(details, to: 33 + max(3, displayWidth(partner))) : ""
        return start + String(repeating: " ", count: max(0, 7 - size.utf8.count)) + size + "  " + name
    }
}
