import PairSafe
import PairSafeBrowsing
import PairSafeWire

/// What the grid can show.
enum Place: Equatable, Sendable {
    case timeline, inbox, trash
    case album([UInt8])
    /// Its path ends in a slash, unless it is the top.
    case folder([UInt8])
    case search(String)

    static func all(withAlbums albums: [[UInt8]]) -> [Place] {
        [.timeline, .album(Favourites.album), .folder([])] + albums.filter { $0 != Favourites.album }.map(album) + [
            .inbox, .trash,
        ]
    }

    var isByDate: Bool { if case .album = self { true } else { self == .timeline } }

    var title: String {
        switch self {
        case .timeline: tr("Timeline")
        case .inbox: tr("Inbox")
        case .trash: tr("Trash")
        case .album(let name): name == Favourites.album ? tr("Favourites") : shown(name)
        case .folder(let path): path.isEmpty ? tr("Folders") : shown(ItemTree.baseName(of: path.dropLast()))
        case .search: tr("Search")
        }
    }

    var icon: String {
        switch self {
        case .timeline: "x-office-calendar-symbolic"
        case .inbox: "mail-unread-symbolic"
        case .trash: "user-trash-symbolic"
        case .album(let name): name == Favourites.album ? "starred-symbolic" : "folder-pictures-symbolic"
        case .folder: "folder-symbolic"
        case .search: "system-search-symbolic"
        }
    }

    var adviceIfEmpty: String {
        switch self {
        case .timeline, .folder: tr("Drag photos, videos and documents here.")
        case .inbox: tr("Files that either of you drops into the closed safe wait here.")
        case .trash: tr("The trash is empty.")
        case .album: tr("Nothing is here yet. Select items, and put them in.")
        case .search: tr("Nothing was found.")
        }
    }

    /// What can be done with its items.
    var deeds: [Deed] {
        let usual: [Deed] = [.open, .rename, .move, .file, .favourite, .redate, .rotate, .trash, .export]
        return switch self {
        case .inbox: []
        case .trash: [.open, .restore, .remove, .emptyTrash]
        case .album: usual + [.unfile, .slideshow]
        case .folder(let path): usual + [.slideshow] + (path.isEmpty ? [] : [.up])
        case .timeline, .search: usual + [.slideshow]
        }
    }
}
