import PairSafe
import PairSafeBase

/// One tile of a gallery.
package enum GalleryEntry: Selectable, Sendable {
    /// `path` ends in a slash, and `items` are those at every depth below it.
    case folder(path: [UInt8], items: [Item])
    case item(Item)

    private static let mostLookedAtForCover: Int = 256

    /// A folder's ends in a slash, as no item's does.
    package var id: String { item?.id ?? name.hex + "/" }

    package var name: [UInt8] {
        switch self {
        case .folder(let path, _): path
        case .item(let item): item.name
        }
    }

    package var item: Item? { if case .item(let item) = self { item } else { nil } }

    /// The item whose thumbnail stands for it.
    package var cover: Item? {
        switch self {
        case .folder(_, let items):
            items.prefix(Self.mostLookedAtForCover).first { ItemType(ofName: $0.name) == .picture }
        case .item(let item): item
        }
    }

    /// What lies directly in `folder`: the folders by name, and then the items in the order given. All must be below it.
    package static func level(of folder: [UInt8], among items: [Item]) -> [GalleryEntry] {
        var (folders, loose): ([ArraySlice<UInt8>: [Item]], [GalleryEntry]) = ([:], [])
        for item in items {
            if let slash = item.name[folder.count...].firstIndex(of: .slash) {
                folders[item.name[...slash], default: []].append(item)
            } else {
                loose.append(.item(item))
            }
        }
        return folders.map { GalleryEntry.folder(path: Array($0), items: $1) }.sorted { $0.name.precedes($1.name) }
            + loose
    }
}
