import Glibc
import PairSafe

/// Items, sorted by name, as folders whose entries a file system can show.
struct ItemFolders {
    enum Child: Hashable {
        /// Its path, which ends in a slash. The root's is empty.
        case folder([UInt8])
        case item(Item)
    }

    private static let slash: UInt8 = UInt8(ascii: "/")

    let items: [Item]

    func hasFolder(_ path: [UInt8]) -> Bool { path.isEmpty || !below(path).isEmpty }

    func contains(_ item: Item) -> Bool { below(item.name).first == item }

    /// A name that is too long, or that an item shares with a folder, gets the start of an ID added.
    func children(of path: [UInt8]) -> [(name: [UInt8], child: Child)] {
        var (children, rest) = ([(name: [UInt8], child: Child)](), below(path))
        while let item = rest.first {
            let name = Array(item.name.dropFirst(path.count).prefix { $0 != Self.slash })
            let (folder, isItem) = (path + name + [Self.slash], item.name.count == path.count + name.count)
            let inner = below(folder)
            let fits = name.count <= NAME_MAX && (!isItem || inner.isEmpty)
            children.append((fits ? name : Self.marked(name, with: item.id), isItem ? .item(item) : .folder(folder)))
            rest = rest.dropFirst(isItem ? 1 : max(1, inner.count))
        }
        return children
    }

    /// The end of the name is kept, since programs go by it.
    private static func marked(_ name: [UInt8], with id: String) -> [UInt8] {
        let mark = Array("\(id.prefix(8))~".utf8)
        return mark + name.suffix(Int(NAME_MAX) - mark.count).drop { $0 & 0xc0 == 0x80 }
    }

    private func below(_ prefix: [UInt8]) -> ArraySlice<Item> {
        let start = firstIndex(from: 0) { !$0.lexicographicallyPrecedes(prefix) }
        return items[start..<firstIndex(from: start) { !$0.starts(with: prefix) }]
    }

    private func firstIndex(from start: Int, where isPast: ([UInt8]) -> Bool) -> Int {
        var (low, high) = (start, items.count)
        while low < high {
            let middle = (low + high) / 2
            if isPast(items[middle].name) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
