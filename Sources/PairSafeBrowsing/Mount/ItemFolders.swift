import Glibc
import PairSafe

/// Items as folders whose entries a file system can show. Each album is one more folder, below `Albums`.
struct ItemFolders {
    enum Child {
        /// Its path, which ends in a slash. The root's is empty.
        case folder([UInt8])
        case item(Item)
    }

    /// What stays the same when an item is renamed or filed, so that a file that is open stays readable.
    enum Identity: Hashable {
        case folder([UInt8])
        case item(id: String, isDamaged: Bool)

        init(_ child: Child) {
            switch child {
            case .folder(let path): self = .folder(path)
            case .item(let item): self = .item(id: item.id, isDamaged: item.isDamaged)
            }
        }
    }

    private typealias Place = (path: [UInt8], index: Int)

    private static let slash: UInt8 = UInt8(ascii: "/")

    private let items: [Item]
    /// Sorted by path.
    private let places: [Place]

    /// `items` are sorted by name.
    init(items: [Item]) {
        self.items = items
        let own: [Place] = items.indices.map { (items[$0].name, $0) }
        let filed = Self.albumPlaces(of: items)
        places = filed.isEmpty ? own : (own + filed).sorted { $0.path.precedes($1.path) }
    }

    func hasFolder(_ path: [UInt8]) -> Bool { path.isEmpty || !below(path).isEmpty }

    /// The item as it is now, unless it is gone.
    func current(_ item: Item) -> Item? {
        func isSame(_ other: Item) -> Bool { other.id == item.id && other.isDamaged == item.isDamaged }
        if let place = below(item.name).first, isSame(items[place.index]) { return items[place.index] }
        return items.first(where: isSame)
    }

    /// A name that is too long, or that an item shares with a folder, gets the start of an ID added.
    func children(of path: [UInt8]) -> [(name: [UInt8], child: Child)] {
        var (children, rest) = ([(name: [UInt8], child: Child)](), below(path))
        while let place = rest.first {
            let (item, name) = (items[place.index], Array(place.path.dropFirst(path.count).prefix { $0 != Self.slash }))
            let (folder, isItem) = (path + name + [Self.slash], place.path.count == path.count + name.count)
            let inner = below(folder)
            let fits = name.count <= NAME_MAX && (!isItem || inner.isEmpty)
            children.append((fits ? name : Self.marked(name, with: item.id), isItem ? .item(item) : .folder(folder)))
            rest = rest.dropFirst(isItem ? 1 : max(1, inner.count))
        }
        return children
    }

    /// An album shows its items by their base names. Where two are alike, each gets the start of its ID.
    private static func albumPlaces(of items: [Item]) -> [Place] {
        guard items.contains(where: { !$0.albums.isEmpty }) else { return [] }
        var numbering = Numbering(taken: Set(items.map { Array($0.name.prefix { $0 != slash }) }))
        let root = numbering.take(Array("Albums".utf8)) + [slash]
        var wanted: [[UInt8]: [Int]] = [:]
        for (index, item) in items.enumerated() {
            for album in item.albums {
                wanted[root + album + [slash] + baseName(of: item.name), default: []].append(index)
            }
        }
        return wanted.flatMap { path, indices -> [Place] in
            guard indices.count > 1 else { return [(path, indices[0])] }
            let name = baseName(of: path)
            return indices.map { (path.dropLast(name.count) + marked(name, with: items[$0].id), $0) }
        }
    }

    private static func baseName(of path: [UInt8]) -> [UInt8] {
        Array(path[((path.lastIndex(of: slash) ?? -1) + 1)...])
    }

    /// The end of the name is kept, since programs go by it.
    private static func marked(_ name: [UInt8], with id: String) -> [UInt8] {
        let mark = Array("\(id.prefix(8))~".utf8)
        return mark + name.suffix(Int(NAME_MAX) - mark.count).drop { $0 & 0xc0 == 0x80 }
    }

    private func below(_ prefix: [UInt8]) -> ArraySlice<Place> {
        places[...].run(after: { $0.path.precedes(prefix) }, while: { $0.path.starts(with: prefix) })
    }
}
