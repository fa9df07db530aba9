import CDesktop
import PairSafeWire

/// A grid that holds names and pixels only for the cells near the screen, and asks only for those on it.
final class TileGrid {
    private final class Tile {
        enum Need { case asking, waiting, nothing }

        let layout: Layout = Layout(PackageResources.tile_ui)
        var need: Need = .asking
        var heading: String = ""
        private var isBlank: Bool = false

        func show(_ cell: Cell) {
            // Most tiles are reused without ever having come into sight.
            if exchange(&isBlank, with: cell.name.isEmpty), isBlank { return }
            (heading, need) = (cell.heading, cell.isFinal ? .nothing : need)
            // A new edition repeats the names first, and the picture should not blink.
            if cell.pixels != nil || cell.name.isEmpty { layout["picture"].paint(cell.pixels) }
            let hasPicture = gtk_picture_get_paintable(layout["picture"].c()) != nil
            layout["icon"].set("icon-name", hasPicture ? "" : cell.icon)
            layout["name"].say(hasPicture ? "" : cell.name)
            layout["badge"].say(cell.badge)
            if let holder = gtk_widget_get_parent(layout["tile"].c()) { Object(holder).describe(cell.name, cell.badge) }
        }
    }

    var onSelection: () -> Void = {}
    /// With the month of the first cell in sight.
    var onHeading: (String) -> Void = { _ in }
    private let engine: EngineChild
    private let view: Object
    private let scrolling: Object
    private let model: Object = Object(desktop_count_new())
    private let selection: Object
    /// By their list items.
    private var tiles: [UnsafeMutableRawPointer: Tile] = [:]
    private var edition: Int = 0
    private var isAskingSoon: Bool = false

    init(_ layout: Layout, engine: EngineChild) {
        (self.engine, view, selection) = (engine, layout["grid"], Object(gtk_multi_selection_new(model.c())))
        scrolling = Object(gtk_scrolled_window_get_vadjustment(layout["scroller"].c()))
        onItem("setup", of: layout["factory"]) { [self] item in
            tiles[item.raw] = Tile()
            item.set("child", to: tiles[item.raw]?.layout["tile"])
        }
        onItem("unbind", of: layout["factory"]) { [self] item in
            tiles[item.raw]?.show(Cell())
            tiles[item.raw]?.need = .asking
        }
        onItem("teardown", of: layout["factory"]) { [self] in tiles[$0.raw] = nil }
        view.set("model", to: selection)
        scrolling.on("value-changed") { [self] in askSoon() }
        selection.on("selection-changed") { [self] in onSelection() }
    }

    var selectedCount: Int { withSelection { Int(gtk_bitset_get_size($0)) } }
    var selected: [Int] {
        withSelection { set in (0..<gtk_bitset_get_size(set)).map { Int(gtk_bitset_get_nth(set, UInt32($0))) } }
    }

    func focus() { view.focus() }

    func show(_ listing: Listing) {
        let (old, start, end) = (
            Int(g_list_model_get_n_items(model.c())), listing.kept?.first ?? 0, listing.kept?.last ?? 0
        )
        edition = listing.edition
        for tile in tiles.values { tile.need = .asking }
        if listing.kept == nil { scrolling.set("value", fraction: 0) }
        desktop_count_splice(model.c(), UInt32(start), UInt32(old - start - end), UInt32(listing.count - start - end))
        onSelection()
        onHeading("")
        askSoon()
    }

    func show(_ cell: Cell) {
        guard cell.edition == edition else { return }
        tiles.first { position(of: $0.key) == cell.position }?.value.show(cell)
    }

    func askForCells() {
        guard gtk_widget_get_mapped(view.c()) != 0 else { return }
        let inSight = tiles.filter { isInSight($0.value) }.map { (position: position(of: $0.key), tile: $0.value) }
            .sorted { $0.position < $1.position }
        onHeading(inSight.first?.tile.heading ?? "")
        guard inSight.contains(where: { $0.tile.need == .asking }) else { return }
        // The engine gives up on what was asked before.
        for tile in tiles.values where tile.need == .waiting { tile.need = .asking }
        var wanted = CellsWanted()
        wanted.edition = edition
        for (position, tile) in inSight where tile.need == .asking {
            tile.need = .waiting
            wanted.positions.append(position)
        }
        engine.send(wanted)
    }

    private func onItem(_ signal: String, of factory: Object, _ take: @escaping (Object) -> Void) {
        factory.handle(signal) { arguments in
            take(Object(g_value_get_object(arguments)))
            return true
        }
    }

    /// Once the cells have their places.
    private func askSoon() {
        guard !exchange(&isAskingSoon, with: true) else { return }
        MainLoop.after(milliseconds: 40) { [self] in
            isAskingSoon = false
            askForCells()
        }
    }

    private func position(of item: UnsafeMutableRawPointer) -> Int {
        Int(gtk_list_item_get_position(OpaquePointer(item)))
    }

    private func isInSight(_ tile: Tile) -> Bool {
        var bounds = graphene_rect_t()
        let widget = tile.layout["tile"]
        return gtk_widget_get_mapped(widget.c()) != 0 && gtk_widget_compute_bounds(widget.c(), view.c(), &bounds) != 0
            && bounds.size.height > 0
            && bounds.origin.y + bounds.size.height > 0 && bounds.origin.y < Float(gtk_widget_get_height(view.c()))
    }

    private func withSelection<Value>(_ body: (OpaquePointer?) -> Value) -> Value {
        let set = gtk_selection_model_get_selection(selection.c())
        defer { gtk_bitset_unref(set) }
        return body(set)
    }
}
