import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// Folders and thumbnails in rows, beside a preview of the chosen one. Enter opens a folder, or a viewer on an item.
final class Gallery: ItemScene {
    private typealias DateReading = Errand<DateSurvey>

    private let safe: OpenSafe
    private let bell: WakeUpPipe
    private let tiles: TileLoader
    private let previews: ItemLoader
    private var contents: GalleryContents
    private var viewer: Viewer?
    /// Set if the viewer is on all that is below a folder, and not on the items in sight.
    private var viewedFolder: [UInt8]?
    private var dating: (items: [Item], errand: DateReading)?
    private var undatedCount: Int = 0
    private var message: String?
    /// Listing a large folder for every frame would slow the keys down.
    private var folderPreview: (path: [UInt8], box: Box, panel: Panel)?
    private var topRow: Int = 0
    private var layout: GalleryLayout = GalleryLayout(in: Extent(80, 23))
    private var isPreviewPlayable: Bool = false
    private var selection: Selection<GalleryEntry> { contents.selection }

    init(_ contents: GalleryContents, safe: OpenSafe, bell: WakeUpPipe) {
        self.contents = contents
        self.safe = safe
        self.bell = bell
        tiles = TileLoader(safe: safe, bell: bell)
        previews = ItemLoader(safe: safe, bell: bell, delay: .milliseconds(40))
    }

    var chosenItem: Item? { viewer?.chosenItem ?? selection.chosen?.item }
    var isViewing: Bool { viewer != nil }
    var isPlayingSlides: Bool { viewer?.isPlayingSlides == true }

    var keyList: KeyList {
        viewer?.keyList ?? [
            ("← → ↑ ↓", "Choose an item or a folder"), ("Space b", "The next page, or the one before"),
            ("Home End", "The first or the last"), ("Enter", "View the item, or open the folder"),
            ("Backspace", "Go up one folder"), ("o", "Show folders, or all that is in them"),
            ("d", "Order by date, or as before"), ("a", "Step through the albums"), ("s", "Start a slideshow"),
        ]
    }

    func stopSlides() { viewer?.stopSlides() }

    func follow(_ items: [Item]) {
        contents.follow(items)
        folderPreview = nil
        updateViewer()
        readDates()
    }

    func reveal(_ item: Item) {
        viewer?.reveal(item)
        guard viewer?.chosenItem?.id != item.id else { return }
        viewer = nil
        contents.reveal(item)
    }

    func frame(in area: Box, painter: Painter) -> SceneFrame {
        takeDates()
        if var frame = viewer?.frame(in: area, painter: painter) {
            frame.request = nil
            return frame
        }
        guard let chosen = selection.chosen else {
            return SceneFrame(panels: [area: .note("Nothing is here yet.", in: area)], keys: keys, message: message)
        }
        layout = GalleryLayout(in: area.size)
        var frame = SceneFrame(panels: tilePanels(painter: painter), name: readable(chosen.name), message: message)
        var details: [String]
        switch chosen {
        case .folder(let path, let items):
            details = [counted(items.count, "item"), byteCount(items.lazy.map(\.size).clampedSum)]
            frame.keys = "Enter: open  " + keys
            if let box = layout.preview { frame.panels[box] = preview(ofFolder: path, holding: items, in: box) }
        case .item(let item):
            frame.keys = "Enter: view  " + keys
            if let box = layout.preview {
                let loaded = previews.loaded(for: LoadedItem.Request(item: item, cells: box.size, painter: painter))
                (frame.panels[box], frame.kind) = (loaded?.panel(in: box) ?? .rows([]), loaded?.summary ?? "")
                if case .playable = loaded?.form { isPreviewPlayable = true } else { isPreviewPlayable = false }
            }
            details = [frame.kind, albums(of: item), date(of: item), byteCount(item.size)]
        }
        details += [selection.position, contents.album.map { "in \(shortened(readable($0), to: 24))" } ?? "", order]
        frame.details = details.filter { !$0.isEmpty }.joined(separator: "  ")
        return frame
    }

    func handle(_ key: RawScreen.Key) -> SceneRequest? {
        if let viewer {
            let request = viewer.handle(key)
            guard case .leave = request else { return request }
            if let item = viewer.chosenItem { contents.choose(item) }
            self.viewer = nil
            return nil
        }
        message = nil
        defer { isPreviewPlayable = false }
        switch key {
        case .character("q"), .character("Q"), .escape:
            guard contents.canGoUp else { return .leave }
            contents.goUp()
        case .character("\r"), .character("\n"):
            switch selection.chosen {
            case .folder(let path, _): contents.open(path)
            case .item(let item) where isPreviewPlayable: return .play(item)
            case .item: openViewer()
            case nil: break
            }
        case .character("\u{7f}"), .character("\u{08}"): contents.goUp()
        case .character("a"): contents.showNextAlbum()
        case .character("o"): contents.toggleFolders()
        case .character("d"): contents.toggleDateOrder()
        case .character("s"): startSlides()
        default:
            moveChoice(for: key)
            return nil
        }
        readDates()
        return nil
    }

    private func moveChoice(for key: RawScreen.Key) {
        let (index, page) = (selection.index, layout.columns * layout.rows)
        switch key {
        case .right, .character("l"): contents.move(to: index + 1)
        case .left, .character("h"): contents.move(to: index - 1)
        case .down, .character("j"): contents.move(to: index + layout.columns)
        case .up, .character("k"): if index >= layout.columns { contents.move(to: index - layout.columns) }
        case .pageDown, .character(" "): turnPage(rows: layout.rows, to: index + page)
        case .pageUp, .character("b"): turnPage(rows: -layout.rows, to: index - page)
        case .home, .character("g"): contents.move(to: 0)
        case .end, .character("G"): contents.move(to: selection.elements.count)
        case .character, .escape, .redraw: break
        }
    }

    private func turnPage(rows: Int, to index: Int) {
        topRow += rows
        contents.move(to: index)
    }

    private var viewedItems: [Item] { viewedFolder.map(contents.items(below:)) ?? contents.shownItems }

    private func openViewer() {
        guard let chosen = selection.chosen else { return }
        viewedFolder = chosen.item == nil ? chosen.name : nil
        var viewed = Selection(viewedItems)
        viewed.choose(id: chosen.id)
        viewer = Viewer(viewed, loader: ItemLoader(safe: safe, bell: bell))
    }

    private func updateViewer() {
        viewer?.follow(viewedItems)
        if viewer?.chosenItem == nil { viewer = nil }
    }

    private func startSlides() {
        openViewer()
        viewer?.startSlides()
        if !isPlayingSlides { (viewer, message) = (nil, Slideshow.lackOfPictures) }
    }

    /// In a strict safe one key must not read every picture, so there the files' own dates have to do.
    private func readDates() {
        if !contents.isByDate { dating = nil }
        guard dating == nil, !safe.readsAreSeen, case let items = contents.undatedItems, !items.isEmpty else { return }
        dating = (items, Errand(bell: bell) { [safe] in try await DateSurvey.of(items, in: safe) })
    }

    private func takeDates() {
        guard let (items, errand) = dating, let result = errand.result else { return }
        switch result {
        case .failure(let error): message = "The dates could not be read. \(error.message)"
        case .success(let survey) where !survey.failures.isEmpty:
            message =
                "The dates in \(counted(survey.failures.count, "item")) could not be read. \(survey.failures[0].reason.message)"
        case .success: break
        }
        dating = nil
        undatedCount += (try? result.get())?.undated.count ?? 0
        contents.learn((try? result.get()) ?? DateSurvey(), of: items)
        updateViewer()
        readDates()
    }

    private var keys: String { (contents.albums.isEmpty && contents.album == nil ? "" : "a: albums  ") + "q: back" }

    private var order: String {
        guard contents.isByDate else { return "" }
        return dating != nil
            ? "reading dates..."
            : safe.readsAreSeen ? "by file date" : "by date" + (undatedCount > 0 ? ", \(undatedCount) undated" : "")
    }

    private func albums(of item: Item) -> String {
        guard contents.album == nil, !item.albums.isEmpty else { return "" }
        return "[\(shortened(item.albums.map(readable).joined(separator: ", "), to: 24))]"
    }

    private func date(of item: Item) -> String {
        guard contents.isByDate else { return "" }
        return contents.dates.taken(of: item).map { String($0.text.dropLast(3)) } ?? localDate(item.modified)
    }

    private func preview(ofFolder path: [UInt8], holding items: [Item], in box: Box) -> Panel {
        if let kept = folderPreview, kept.path == path, kept.box == box { return kept.panel }
        let entries = GalleryEntry.level(of: path, among: items).prefix(box.size.height)
        let panel = Panel.rows(entries.map { shortened(caption(of: $0), to: box.size.width) }, .faint)
        folderPreview = (path, box, panel)
        return panel
    }

    private func caption(of entry: GalleryEntry) -> String {
        guard let item = entry.item else { return readable(Array(ItemTree.baseName(of: entry.name.dropLast()))) + "/" }
        return item.starred(
            readable(Array(ItemTree.baseName(of: item.name))) + (ItemType(ofName: item.name) == .video ? " ▸" : ""))
    }

    private func tilePanels(painter: Painter) -> [Box: Panel] {
        let (chosenRow, lastRow) = (selection.index / layout.columns, (selection.elements.count - 1) / layout.columns)
        topRow = max(0, chosenRow - layout.rows + 1, min(topRow, chosenRow, lastRow - layout.rows + 1))
        let (first, count) = (topRow * layout.columns, layout.columns * layout.rows)
        let entries = Array(selection.elements.dropFirst(first).prefix(count))
        // A folder's cover would be a read of an item that the person has not come to.
        let covers = entries.map { safe.readsAreSeen ? $0.item : $0.cover }
        var ready = tiles.tiles(for: covers.compactMap { $0 }, cells: layout.tile, painter: painter)[...]
        var panels: [Box: Panel] = [:]
        for number in 0..<count {
            let boxes = layout.boxes(ofTile: number)
            (panels[boxes.picture], panels[boxes.name]) = (.rows([]), .rows([]))
            guard number < entries.count else { continue }
            switch covers[number] == nil ? .label("folder") : ready.removeFirst() {
            case .picture(let painting): panels[boxes.picture] = .picture(painting)
            case .label(let label):
                panels[boxes.picture] = .note("[\(entries[number].item == nil ? "folder" : label)]", in: boxes.picture)
            case nil: panels[boxes.picture] = .note("...", in: boxes.picture)
            }
            let name = shortened(caption(of: entries[number]), to: layout.tile.width)
            let style: Panel.Style = first + number == selection.index ? .inverse : .plain
            panels[boxes.name] = .rows([centred(name, in: layout.tile.width)], style)
        }
        return panels
    }
}
