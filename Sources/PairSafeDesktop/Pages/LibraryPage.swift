import CDesktop
import PairSafeWire

/// The places of an open safe, and the grid of one of them.
final class LibraryPage {
    /// After each new listing or selection, either of which changes `deeds`.
    var onChange: () -> Void = {}
    private let layout: Layout = Layout(PackageResources.library_ui)
    private let engine: EngineChild
    private let grid: TileGrid
    private var listing: Listing = Listing()
    var root: Object { layout["library"] }

    init(engine: EngineChild, actions: Actions) {
        (self.engine, grid) = (engine, TileGrid(layout, engine: engine))
        grid.onHeading = { [self] in
            layout["subtitle"].say([listing.subtitle, $0].filter { !$0.isEmpty }.joined(separator: " · "))
        }
        grid.onSelection = { [self] in
            layout["selectionBar"].show(if: grid.selectedCount > 0)
            layout["selected"].say(trCount("%s selected", "%s selected", grid.selectedCount))
            onChange()
        }
        layout["grid"].handle("activate") { [self] arguments in
            var wish = wish(.open)
            wish.positions = [Int(g_value_get_uint(arguments))]
            engine.send(wish)
            return true
        }
        layout["places"].handle("row-activated") { [self] arguments in
            engine.send(Gesture(.go, x: Int(gtk_list_box_row_get_index(Object(g_value_get_object(arguments)).c()))))
            layout["search"].set("text", "")
            leaveSidebar()
            return true
        }
        layout["search"].on("search-changed") { [self] in
            engine.send(Gesture(.search, text: String(cString: gtk_editable_get_text(layout["search"].c()))))
        }
        layout["search"].on("activate") { [self] in
            leaveSidebar()
            focus()
        }
        layout["search"].on("stop-search") { [self] in layout["search"].set("text", "") }
        // Otherwise the focus would fall from the hidden list to the button that locks.
        root.on("notify::reveal-flap") { [self] in if !root.has("reveal-flap") { focus() } }
        actions.add("find") { [self] in enterSidebar(at: layout["search"]) }
        actions.add("places") { [self] in
            let row = gtk_list_box_get_row_at_index(layout["places"].c(), Int32(max(0, listing.place)))
            if let row { enterSidebar(at: Object(row)) }
        }
    }

    var deeds: [Deed] { listing.deeds.filter { !$0.needsItems || grid.selectedCount > 0 } }

    func wish(_ deed: Deed) -> Wish {
        var wish = Wish(deed)
        (wish.edition, wish.positions) = (listing.edition, grid.selected)
        return wish
    }

    func focus() {
        if listing.count > 0 { grid.focus() } else { layout["add"].focus() }
    }
    func show(_ cell: Cell) { grid.show(cell) }
    func askForCells() { grid.askForCells() }

    func clear() {
        layout["search"].set("text", "")
        show(Listing())
    }

    func show(_ new: Listing) {
        let old = exchange(&listing, with: new)
        if old.places.map({ [$0.label, $0.hint] }) != new.places.map({ [$0.label, $0.hint] }) { showPlaces() }
        gtk_list_box_select_row(
            layout["places"].c(), gtk_list_box_get_row_at_index(layout["places"].c(), Int32(new.place)))
        layout["title"].say(new.title)
        layout["banner"].show(if: new.count > 0 && !new.advice.isEmpty)
        layout["empty"].show(if: new.count == 0 && !new.advice.isEmpty)
        layout["emptyIcon"].set(
            "icon-name", new.places.indices.contains(new.place) ? new.places[new.place].icon : "system-search-symbolic")
        for id in ["advice", "emptyText"] { layout[id].say(new.advice) }
        grid.show(new)
        if old.edition == 0, gtk_widget_is_sensitive(root.c()) != 0 { focus() }
    }

    private func showPlaces() {
        let list = layout["places"]
        while let row = gtk_list_box_get_row_at_index(list.c(), 0) { gtk_list_box_remove(list.c(), Object(row).c()) }
        for place in listing.places {
            let row = Object(gtk_list_box_row_new())
            Layout.fill(
                row, icon: place.icon, label: place.hint.isEmpty ? place.label : "\(place.label) (\(place.hint))",
                hint: "")
            gtk_list_box_append(list.c(), row.c())
        }
    }

    private func enterSidebar(at widget: Object) {
        root.set("reveal-flap", true)
        widget.focus()
    }

    private func leaveSidebar() { if root.has("folded") { root.set("reveal-flap", false) } }
}
