import CDesktop
import PairSafeWire

/// One picture, page, text or video. Its text cannot be selected, since copying it would be an export.
final class ViewerPage {
    private(set) var deeds: [Deed] = []
    private let layout: Layout = Layout(PackageResources.viewer_ui)
    private var announced: Int = 0
    private var drawn: Int = 0
    var root: Object { layout["viewer"] }
    var isShown: Bool { !deeds.isEmpty }

    init(engine: EngineChild, actions: Actions) {
        let (room, flap, stage) = (layout["room"], layout["flap"], layout["stage"])
        room.handle("resize") { arguments in
            let scale = room.number("scale-factor")
            engine.send(
                Gesture(
                    .resize, x: Int(g_value_get_int(arguments)) * scale, y: Int(g_value_get_int(arguments + 1)) * scale)
            )
            return true
        }
        layout["drag"].handle("drag-end") { arguments in
            let (x, y) = (g_value_get_double(arguments), g_value_get_double(arguments + 1))
            let (width, height) = (
                Double(max(1, gtk_widget_get_width(room.c()))), Double(max(1, gtk_widget_get_height(room.c())))
            )
            if x != 0 || y != 0 { engine.send(Gesture(.pan, x: Int(-x / width * 1_000), y: Int(-y / height * 1_000))) }
            return true
        }
        layout["wheel"].handle("scroll") { arguments in
            gtk_widget_activate_action_variant(
                stage.c(), g_value_get_double(arguments + 1) < 0 ? "win.zoomIn" : "win.zoomOut", nil) != 0
        }
        layout["seek"].handle("change-value") { arguments in
            engine.send(Gesture(.seek, x: Int(g_value_get_double(arguments + 1))))
            return false
        }
        for (name, x, y) in [("panLeft", -250, 0), ("panRight", 250, 0), ("panUp", 0, -250), ("panDown", 0, 250)] {
            actions.add(name) { engine.send(Gesture(.pan, x: x, y: y)) }
        }
        actions.add("details") { flap.set("reveal-flap", !flap.has("reveal-flap")) }
    }

    func wish(_ deed: Deed) -> Wish {
        var wish = Wish(deed)
        wish.sight = drawn
        return wish
    }

    func focus() { layout[layout["page"].has("visible") ? "page" : "stage"].focus() }

    func show(presence: String, if isNeeded: Bool) { layout["presence"].say(isNeeded ? presence : "") }

    func show(_ sight: Sight) {
        let isNew = exchange(&announced, with: sight.number) != sight.number
        deeds = sight.deeds
        for (id, text) in ["name": sight.name, "subtitle": sight.subtitle, "company": sight.company] {
            layout[id].say(text)
        }
        layout["loading"].set("spinning", sight.isLoading)
        layout["favouriteButton"].set("icon-name", sight.isFavourite ? "starred-symbolic" : "non-starred-symbolic")
        layout["slideshowButton"].set(
            "icon-name", sight.isSlideshow ? "media-playback-stop-symbolic" : "x-office-presentation-symbolic")
        if isNew { show(Footage.atRest) }
        // The last picture stays until the next is ready, so that nothing blinks.
        guard !sight.isLoading else { return }
        drawn = sight.number
        layout["picture"].paint(sight.pixels)
        layout["picture"].describe(sight.name)
        gtk_picture_set_content_fit(
            layout["picture"].c(), sight.isZoomed ? GTK_CONTENT_FIT_CONTAIN : GTK_CONTENT_FIT_SCALE_DOWN)
        layout["message"].say(sight.message)
        layout["text"].say(sight.text ?? "")
        layout["transport"].show(if: deeds.contains(.play))
        if layout["page"].has("visible") != (sight.text != nil) {
            layout["page"].show(if: sight.text != nil)
            focus()
        }
        layout["details"].removeChildren()
        for detail in sight.details {
            let line = Layout(PackageResources.row_ui)
            line["icon"].show(if: false)
            line["label"].say(detail.text)
            line["hint"].say(detail.label)
            layout["details"].append(line["row"])
        }
    }

    func show(_ footage: Footage) {
        if isShown, footage.pixels != nil {
            layout["picture"].paint(footage.pixels)
            gtk_picture_set_content_fit(layout["picture"].c(), GTK_CONTENT_FIT_CONTAIN)
        }
        layout["position"].set("value", fraction: Double(footage.thousandths))
        layout["clock"].say(footage.clock)
        layout["seek"].set("sensitive", !footage.clock.isEmpty)
        layout["play"].set(
            "icon-name", footage.isPaused ? "media-playback-start-symbolic" : "media-playback-pause-symbolic")
    }
}

extension Footage {
    fileprivate static var atRest: Footage {
        var footage = Footage()
        footage.isPaused = true
        return footage
    }
}
