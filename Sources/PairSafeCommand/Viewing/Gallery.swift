import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// Where a gallery's tiles and preview go. Each tile has its name below it.
struct GalleryLayout {
    let tile: Extent
    let columns: Int
    let rows: Int
    let preview: Box?

    private static let gap: Int = 2

    init(in area: Extent) {
        let usual = area.width >= 140 && area.height >= 32 ? Extent(20, 7) : Extent(14, 5)
        tile = Extent(min(usual.width, area.width), max(1, min(usual.height, area.height - 1)))
        let hasPreview = area.width >= 60
        columns = max(1, ((hasPreview ? area.width * 2 / 3 : area.width) + Self.gap) / (tile.width + Self.gap))
        rows = max(1, area.height / (tile.height + 1))
        let left = columns * (tile.width + Self.gap)
        preview = hasPreview ? Box(left: left, top: 0, width: area.width - left, height: area.height) : nil
    }

    func boxes(ofTile number: Int) -> (picture: Box, name: Box) {
        let (left, top) = (number % columns * (tile.width + Self.gap), number / columns * (tile.height + 1))
        return (
            Box(left: left, top: top, width: tile.width, height: tile.height),
            Box(left: left, top: top + tile.height, width: tile.width, height: 1)
        )
    }
}

/// Thumbnails in rows, beside a preview of the chosen item. Enter opens a viewer on it, and `a` steps through the albums.
final class Gallery: Scene {
    private let safe: OpenSafe
    private let bell: WakeUpPipe
    private let tiles: TileLoader
    private let previews: ItemLoader
    private var items: [Item] = []
    /// Those that any of `items` is in.
    private var albums: [[UInt8]] = []
    /// The one that is shown; nil for all the items.
    private var album: [UInt8]?
    private var selection: Selection = Selection([])
    private var viewer: Viewer?
    private var topRow: Int = 0
    private var layout: GalleryLayout = GalleryLayout(in: Extent(80, 23))
    private var isPreviewPlayable: Bool = false

    init(_ items: [Item], album: [UInt8]?, safe: OpenSafe, bell: WakeUpPipe) {
        self.album = album
        self.safe = safe
        self.bell = bell
        tiles = TileLoader(safe: safe, bell: bell)
        previews = ItemLoader(safe: safe, bell: bell, delay: .milliseconds(40))
        follow(items)
    }

    func follow(_ items: [Item]) {
        self.items = items
        albums = Set(items.lazy.flatMap(\.albums)).sorted { $0.precedes($1) }
        let shown = album.map { album in items.filter { $0.albums.contains(album) } } ?? items
        selection.follow(shown)
        viewer?.follow(shown)
        if shown.isEmpty { viewer = nil }
    }

    func frame(in area: Box, painter: Painter) -> SceneFrame {
        if var frame = viewer?.frame(in: area, painter: painter) {
            frame.request = nil
            return frame
        }
        guard let chosen = selection.item else {
            return SceneFrame(panels: [area: .note("Nothing is here yet.", in: area)], keys: keys)
        }
        layout = GalleryLayout(in: area.size)
        var (panels, details) = (tilePanels(painter: painter), [byteCount(chosen.size), selection.position])
        if let album {
            details.append("in \(shortened(readable(album), to: 24))")
        } else if !chosen.albums.isEmpty {
            details.insert("[\(shortened(chosen.albums.map(readable).joined(separator: ", "), to: 24))]", at: 0)
        }
        if let box = layout.preview {
            let loaded = previews.loaded(for: LoadedItem.Request(item: chosen, cells: box.size, painter: painter))
            panels[box] = loaded?.panel(in: box) ?? .rows([])
            if let summary = loaded?.summary, !summary.isEmpty { details.insert(summary, at: 0) }
            if case .playable = loaded?.form { isPreviewPlayable = true } else { isPreviewPlayable = false }
        }
        return SceneFrame(
            panels: panels, name: readable(chosen.name), details: details.joined(separator: "  "),
            keys: "Enter: view  " + keys)
    }

    func handle(_ key: RawScreen.Key) -> SceneRequest? {
        if let viewer {
            let request = viewer.handle(key)
            guard case .leave = request else { return request }
            (selection, self.viewer) = (viewer.selection, nil)
            return nil
        }
        defer { isPreviewPlayable = false }
        let (index, page) = (selection.index, layout.columns * layout.rows)
        switch key {
        case .character("q"), .character("Q"), .escape: return .leave
        case .character("\r"), .character("\n"):
            guard let item = selection.item else { return nil }
            if isPreviewPlayable { return .play(item) }
            viewer = Viewer(selection, loader: ItemLoader(safe: safe, bell: bell))
        case .right, .character("l"): selection.move(to: index + 1)
        case .left, .character("h"): selection.move(to: index - 1)
        case .down, .character("j"): selection.move(to: index + layout.columns)
        case .up, .character("k"): if index >= layout.columns { selection.move(to: index - layout.columns) }
        case .pageDown, .character(" "), .character("f"): turnPage(rows: layout.rows, to: index + page)
        case .pageUp, .character("b"): turnPage(rows: -layout.rows, to: index - page)
        case .home, .character("g"): selection.move(to: 0)
        case .end, .character("G"): selection.move(to: selection.items.count)
        case .character("a"):
            album = albums.first { next in album?.precedes(next) ?? true }
            follow(items)
        case .character, .redraw: break
        }
        return nil
    }

    private var keys: String { (albums.isEmpty && album == nil ? "" : "a: albums  ") + "q: back" }

    private func turnPage(rows: Int, to index: Int) {
        topRow += rows
        selection.move(to: index)
    }

    private func tilePanels(painter: Painter) -> [Box: Panel] {
        let (chosenRow, lastRow) = (selection.index / layout.columns, (selection.items.count - 1) / layout.columns)
        topRow = max(0, chosenRow - layout.rows + 1, min(topRow, chosenRow, lastRow - layout.rows + 1))
        let (first, count) = (topRow * layout.columns, layout.columns * layout.rows)
        let items = Array(selection.items.dropFirst(first).prefix(count))
        let ready = tiles.tiles(for: items, cells: layout.tile, painter: painter)
        var panels: [Box: Panel] = [:]
        for number in 0..<count {
            let boxes = layout.boxes(ofTile: number)
            (panels[boxes.picture], panels[boxes.name]) = (.rows([]), .rows([]))
            guard number < items.count else { continue }
            switch ready[number] {
            case .picture(let painting): panels[boxes.picture] = .picture(painting)
            case .label(let label): panels[boxes.picture] = .note("[\(label)]", in: boxes.picture)
            case nil: panels[boxes.picture] = .note("...", in: boxes.picture)
            }
            let name = shortened(readable(Array(ItemTree.baseName(of: items[number].name))), to: layout.tile.width)
            let style: Panel.Style = first + number == selection.index ? .inverse : .plain
            panels[boxes.name] = .rows([centred(name, in: layout.tile.width)], style)
        }
        return panels
    }
}
