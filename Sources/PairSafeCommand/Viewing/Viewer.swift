import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// One item at a time, as large as the screen allows.
final class Viewer: ItemScene {
    private(set) var selection: Selection<Item>
    private var slideshow: Slideshow?
    private var message: String?
    private let loader: ItemLoader
    private var reading: LoadedItem.Reading = LoadedItem.Reading()
    /// Where the text on the screen starts.
    private var place: Int = 0
    private var password: PasswordSlot = PasswordSlot()
    private var box: Extent = Extent(1, 1)
    /// What is on the screen, which decides what keys mean.
    private var shown: (loaded: LoadedItem, area: Box)?
    /// How many passwords had been typed when something was last shown.
    private var attemptsShown: Int?

    init(_ selection: Selection<Item>, loader: ItemLoader) {
        self.selection = selection
        self.loader = loader
    }

    var chosenItem: Item? { selection.chosen }
    var isViewing: Bool { true }
    var isPlayingSlides: Bool { slideshow != nil }

    var keyList: KeyList {
        [
            ("← →", "The item before or after"), ("Space b ↑ ↓", "Move through text, pages or pictures"),
            ("Home End", "The start or the end"), ("Enter", "Play a video, a sound or a photo's motion"),
            ("t", "Switch a PDF between picture and text"), ("s", "Start or stop a slideshow"),
            ("+ - 0", "Zoom in, out, or to the whole; or change a slide's time"),
        ]
    }

    func follow(_ items: [Item]) {
        let before = selection.chosen?.id
        changeSelection { $0.follow(items) }
        if isPlayingSlides, selection.chosen?.id != before { showSlide(from: selection.index) }
    }

    func reveal(_ item: Item) { changeSelection { $0.choose(id: item.id) } }
    func stopSlides() { slideshow = nil }

    /// Starts at the first picture from the chosen item on, or else at the very first.
    func startSlides() {
        let items = selection.elements
        guard let first = Slideshow.slide(in: items, from: selection.index) ?? Slideshow.slide(in: items, from: 0)
        else {
            message = Slideshow.lackOfPictures
            return
        }
        changeSelection { $0.move(to: first) }
        slideshow = Slideshow()
    }

    func frame(in area: Box, painter: Painter) -> SceneFrame {
        if slideshow?.timeLeft(at: SystemScheduler().now) == .zero { showSlide(from: selection.index + 1) }
        var frame = frameOfChosenItem(in: area, painter: painter)
        if let loaded = shown?.loaded { noteOnScreen(loaded) }
        if let slideshow {
            frame.details += "  slideshow, \(slideshow.seconds) s"
            (frame.keys, frame.redrawAfter) = ("s: stop  +-: time", slideshow.timeLeft(at: SystemScheduler().now))
        }
        frame.message = message
        return frame
    }

    private func showSlide(from index: Int) {
        guard let next = Slideshow.slide(in: selection.elements, from: index) else {
            (slideshow, message) = (nil, "That was the last picture.")
            return
        }
        changeSelection { $0.move(to: next) }
    }

    private func noteOnScreen(_ loaded: LoadedItem) {
        // A partner who has refused one read must not be asked again every few seconds.
        if case .failure(let error) = loaded.form, error.kind == .refused { slideshow = nil }
        slideshow?.noteShown(at: SystemScheduler().now)
    }

    private func frameOfChosenItem(in area: Box, painter: Painter) -> SceneFrame {
        guard let item = selection.chosen else { return SceneFrame(panels: [:], request: .leave) }
        let request = LoadedItem.Request(
            item: item, cells: area.size, painter: painter, reading: reading, password: password.current)
        box = request.box
        shown = loader.loaded(for: request).map { ($0, area) }
        var frame = SceneFrame(
            panels: [area: .rows([])], name: item.starred(readable(item.name)), details: "loading", keys: "q: back")
        guard let loaded = shown?.loaded else { return frame }
        (reading.pageCount, reading.fullSize) = (loaded.pageCount, loaded.fullSize)
        frame.panels[area] = loaded.panel(in: area, place: place)
        frame.kind = loaded.summary
        let position = selection.elements.count > 1 ? selection.position : ""
        frame.details = [loaded.summary, byteCount(item.size), position].filter { !$0.isEmpty }.joined(separator: "  ")
        frame.keys = keys(for: loaded)
        if attemptsShown != request.password.attempts, selection.elements.count == 1 {
            frame.request = self.request(atFirstSightOf: loaded, item)
        }
        attemptsShown = request.password.attempts
        return frame
    }

    /// An item that is viewed alone plays at once, and if it cannot be shown the prompt says why.
    private func request(atFirstSightOf loaded: LoadedItem, _ item: Item) -> SceneRequest? {
        switch loaded.form {
        case .picture, .text: return nil
        case .playable: return .play(item)
        case .failure(let error):
            let failure = PairSafeError(
                error.kind, error.code, "\(readable(item.name)) cannot be shown. \(error.message)")
            return error.cause == .needsPassword ? .askPassword(password, failure: failure) : .fail(failure)
        }
    }

    private func requestAtEnter() -> SceneRequest? {
        guard let item = selection.chosen, let loaded = shown?.loaded else { return nil }
        if let start = loaded.motionStart { return .playMotion(item, from: start) }
        if case .failure(let error) = loaded.form, error.cause != .needsPassword { return nil }
        return request(atFirstSightOf: loaded, item)
    }

    /// Returns false for a key that means something else.
    private func zoom(for key: RawScreen.Key) -> Bool {
        guard let whole = reading.fullSize, !isPlayingSlides else { return false }
        switch key {
        case .character("+"), .character("="): reading.zoom.step(by: 1, on: whole, in: box)
        case .character("-"): reading.zoom.step(by: -1, on: whole, in: box)
        case _ where reading.zoom.isWhole: return false
        case .character("0"), .escape: reading.zoom = Zoom()
        case .left, .right: reading.zoom.pan(by: [key == .left ? -0.5 : 0.5, 0], on: whole, in: box)
        case .up, .down: reading.zoom.pan(by: [0, key == .up ? -0.5 : 0.5], on: whole, in: box)
        default: return false
        }
        return true
    }

    func handle(_ key: RawScreen.Key) -> SceneRequest? {
        let height = shown?.area.size.height ?? 1
        message = nil
        if zoom(for: key) { return nil }
        switch key {
        case .character("q"), .character("Q"), .escape: return .leave
        case .character("\r"), .character("\n"):
            if let request = requestAtEnter() { return request }
            advance(rows: 1)
        case .right, .character("l"), .character("n"): changeSelection { $0.move(to: $0.index + 1) }
        case .left, .character("h"), .character("p"): changeSelection { $0.move(to: $0.index - 1) }
        case .down, .character("j"): advance(rows: 1)
        case .up, .character("k"): advance(rows: -1)
        case .pageDown, .character(" "): advance(rows: height)
        case .pageUp, .character("b"): advance(rows: -height)
        case .home, .character("g"): jump(toEnd: false)
        case .end, .character("G"): jump(toEnd: true)
        case .character("t") where shown?.loaded.hasText == true:
            reading.wantsPageAsText.toggle()
            (place, shown) = (0, nil)
        case .character("s"): if isPlayingSlides { stopSlides() } else { startSlides() }
        case .character("+"), .character("="): slideshow?.changeTime(by: 1)
        case .character("-"): slideshow?.changeTime(by: -1)
        case .character, .redraw: break
        }
        return nil
    }

    private var text: (rows: TextRows, height: Int)? {
        guard let shown, case .text(let content) = shown.loaded.form else { return nil }
        return (TextRows(content: content, width: shown.area.size.width), shown.area.size.height)
    }

    private func keys(for loaded: LoadedItem) -> String {
        if !reading.zoom.isWhole { return "Arrows: move  0: whole  q: back" }
        let others = selection.elements.count > 1 ? "←→: others  " : ""
        let pages =
            loaded.motionStart != nil
            ? "Enter: motion  " : !loaded.hasText ? "" : reading.wantsPageAsText ? "t: picture  " : "t: text  "
        return (text != nil || loaded.pageCount != nil ? "Space: more  " : "") + pages + others + "q: back"
    }

    /// Scrolls text, turns a page, or goes on to the next picture.
    private func advance(rows count: Int) {
        if scroll(by: count) { return }
        if reading.pageCount != nil {
            turn(to: reading.page + count.signum())
        } else if text == nil {
            changeSelection { $0.move(to: $0.index + count.signum()) }
        }
    }

    /// A failed read leaves the place alone, and drawing reports it.
    private func scroll(by count: Int) -> Bool {
        guard let (rows, height) = text else { return false }
        let before = place
        if count < 0 {
            place = (try? rows.place(-count, above: before)) ?? before
        } else if let below = try? rows.rows(from: before, count: height + count).rows.count - height, below > 0 {
            place = (try? rows.rows(from: before, count: below).end) ?? before
        }
        return place != before
    }

    private func jump(toEnd: Bool) {
        if let count = reading.pageCount {
            turn(to: toEnd ? count : 1)
        } else if let (rows, height) = text {
            place = toEnd ? (try? rows.place(height, above: rows.content.size)) ?? place : 0
        } else {
            changeSelection { $0.move(to: toEnd ? $0.elements.count : 0) }
        }
    }

    private func turn(to page: Int) {
        guard page >= 1, page <= reading.pageCount ?? 1, page != reading.page else { return }
        (reading.page, reading.zoom, place, shown) = (page, Zoom(), 0, nil)
    }

    private func changeSelection(_ change: (inout Selection<Item>) -> Void) {
        let before = selection.chosen?.id
        change(&selection)
        guard selection.chosen?.id != before else { return }
        (reading, place, password, shown) = (LoadedItem.Reading(), 0, PasswordSlot(), nil)
        slideshow?.noteNewSlide()
    }
}
