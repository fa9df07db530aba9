import PairSafe
import PairSafeBase

/// What a gallery has on show, and where the person is in it. It reads no item and draws nothing.
package struct GalleryContents {
    package private(set) var selection: Selection<GalleryEntry> = Selection([])
    /// Ends in a slash, unless it is the root. The gallery shows what is below it, or else an album.
    package private(set) var folder: [UInt8]
    /// Nil for all the items.
    package private(set) var album: [UInt8]?
    /// Those that any of the items is in.
    package private(set) var albums: [[UInt8]] = []
    package private(set) var isByDate: Bool = false
    package private(set) var dates: GalleryDates = GalleryDates()
    private var wantsFolders: Bool
    private var items: [Item] = []
    /// The deepest folder that holds all the items.
    private var top: [UInt8] = []

    /// Outside date order, the items keep the order that they are given in.
    package init(_ items: [Item], album: [UInt8]? = nil, showsFolders: Bool = true) {
        (self.album, wantsFolders, folder) = (album, showsFolders, Self.commonFolder(of: items))
        follow(items)
    }

    package var showsFolders: Bool { wantsFolders && !isByDate && album == nil }
    package var canGoUp: Bool { album == nil && folder.count > top.count }
    /// Those that have a tile of their own, in order.
    package var shownItems: [Item] { selection.elements.compactMap(\.item) }
    /// Those whose place in date order is not known for sure until they have been read.
    package var undatedItems: [Item] { isByDate ? dates.unread(among: shownItems) : [] }

    package func items(below path: [UInt8]) -> [Item] { items.filter { $0.name.starts(with: path) } }

    package mutating func follow(_ items: [Item]) {
        (self.items, top) = (items, Self.commonFolder(of: items))
        albums = Set(items.lazy.flatMap(\.albums)).sorted { $0.precedes($1) }
        while !folder.isEmpty, !items.contains(where: { $0.name.starts(with: folder) }) {
            folder = Self.parent(of: folder)
        }
        arrange()
    }

    package mutating func move(to index: Int) { selection.move(to: index) }
    package mutating func choose(_ item: Item) { selection.choose(id: item.id) }

    /// Chooses the item, and goes to its folder if it has no tile here.
    package mutating func reveal(_ item: Item) {
        guard !selection.choose(id: item.id), album == nil, let found = items.first(where: { $0.id == item.id })
        else { return }
        open(Self.parent(of: found.name))
        choose(item)
    }

    package mutating func open(_ path: [UInt8]) {
        (folder, selection) = (path, Selection([]))
        arrange()
    }

    package mutating func goUp() {
        guard canGoUp else { return }
        folder = Self.parent(of: folder)
        arrange()
    }

    /// After the last album come all the items again.
    package mutating func showNextAlbum() {
        album = albums.first { next in album?.precedes(next) ?? true }
        arrange()
    }

    package mutating func toggleFolders() {
        (wantsFolders, isByDate, album) = (!showsFolders, false, showsFolders ? album : nil)
        arrange()
    }

    package mutating func toggleDateOrder() {
        isByDate.toggle()
        arrange()
    }

    package mutating func learn(_ survey: DateSurvey, of items: [Item]) {
        dates.learn(survey, of: items)
        arrange()
    }

    /// Keeps the choice as near as it can: an item passes it to its folder, and a folder to its first item.
    private mutating func arrange() {
        let before = selection.chosen
        let scope = album.map { album in items.filter { $0.albums.contains(album) } } ?? items(below: folder)
        let entries =
            showsFolders
            ? GalleryEntry.level(of: folder, among: scope) : (isByDate ? dates.sorted(scope) : scope).map { .item($0) }
        selection.follow(entries)
        guard let before, selection.chosen?.id != before.id else { return }
        func holds(_ outer: GalleryEntry, _ inner: GalleryEntry) -> Bool {
            outer.item == nil && inner.name.starts(with: outer.name)
        }
        if let kin = entries.firstIndex(where: { holds($0, before) || holds(before, $0) }) { selection.move(to: kin) }
    }

    private static func parent(of path: [UInt8]) -> [UInt8] {
        path.dropLast().lastIndex(of: .slash).map { Array(path[...$0]) } ?? []
    }

    private static func commonFolder(of items: [Item]) -> [UInt8] {
        var common = parent(of: items.first?.name ?? [])
        for item in items { while !item.name.starts(with: common) { common = parent(of: common) } }
        return common
    }
}
