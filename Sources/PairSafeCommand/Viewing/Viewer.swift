import PairSafe

/// One item at a time, as large as the screen allows.
final class Viewer: Scene {
    private(set) var selection: Selection
    private let loader: ItemLoader
    private var reading: Reading = Reading()
    /// What is on the screen, which decides what keys mean.
    private var shown: (loaded: LoadedItem, area: Box)?
    private var hasShownAnything: Bool = false

    /// How far the person has got in the chosen item.
    private struct Reading {
        var page: Int = 1
        var pageCount: Int?
        var wantsPageAsText: Bool = false
        var place: Int = 0
    }

    init(_ selection: Selection, loader: ItemLoader) {
        self.selection = selection
        self.loader = loader
    }

    func follow(_ items: [Item]) { changeSelection { $0.follow(items) } }

    func frame(in area: Box, painter: Painter) -> SceneFrame {
        guard let item = selection.item else { return SceneFrame(panels: [:], request: .leave) }
        let request = LoadedItem.Request(
            item: item, cells: area.size, painter: painter, page: reading.page, pageCount: reading.pageCount,
            wantsPageAsText: reading.wantsPageAsText)
        shown = loader.loaded(for: request).map { ($0, area) }
        var frame = SceneFrame(
            panels: [area: .rows([])], name: readable(item.name), details: "loading", keys: "q: back")
        guard let loaded = shown?.loaded else { return frame }
        reading.pageCount = loaded.pageCount
        frame.panels[area] = loaded.panel(in: area, place: reading.place)
        let position = selection.items.count > 1 ? selection.position : ""
        frame.details = [loaded.summary, byteCount(item.size), position].filter { !$0.isEmpty }.joined(separator: "  ")
        frame.keys = keys(for: loaded)
        if !hasShownAnything, selection.items.count == 1 { frame.request = Self.request(atFirstSightOf: loaded, item) }
        hasShownAnything = true
        return frame
    }

    /// An item that is viewed alone plays at once, and if it cannot be shown the prompt says why.
    private static func request(atFirstSightOf loaded: LoadedItem, _ item: Item) -> SceneRequest? {
        switch loaded.form {
        case .picture, .text: nil
        case .playable: .play(item)
        case .failure(let error):
            .fail(PairSafeError(error.kind, error.code, "\(readable(item.name)) cannot be shown. \(error.message)"))
        }
    }

    func handle(_ key: RawScreen.Key) -> SceneRequest? {
        let height = shown?.area.size.height ?? 1
        switch key {
        case .character("q"), .character("Q"), .escape: return .leave
        case .character("\r"), .character("\n"):
            if case .playable = shown?.loaded.form { return selection.item.map(SceneRequest.play) }
            advance(rows: 1)
        case .right, .character("l"), .character("n"): changeSelection { $0.move(to: $0.index + 1) }
        case .left, .character("h"), .character("p"): changeSelection { $0.move(to: $0.index - 1) }
        case .down, .character("j"): advance(rows: 1)
        case .up, .character("k"): advance(rows: -1)
        case .pageDown, .character(" "), .character("f"): advance(rows: height)
        case .pageUp, .character("b"): advance(rows: -height)
        case .home, .character("g"): jump(toEnd: false)
        case .end, .character("G"): jump(toEnd: true)
        case .character("t") where reading.pageCount != nil:
            reading.wantsPageAsText.toggle()
            (reading.place, shown) = (0, nil)
        case .character, .redraw: break
        }
        return nil
    }

    private var text: (rows: TextRows, height: Int)? {
        guard let shown, case .text(let content) = shown.loaded.form else { return nil }
        return (TextRows(content: content, width: shown.area.size.width), shown.area.size.height)
    }

    private func keys(for loaded: LoadedItem) -> String {
        let others = selection.items.count > 1 ? "←→: others  " : ""
        let pages = loaded.pageCount == nil ? "" : reading.wantsPageAsText ? "t: picture  " : "t: text  "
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
        let before = reading.place
        if count < 0 {
            reading.place = (try? rows.place(-count, above: before)) ?? before
        } else if let below = try? rows.rows(from: before, count: height + count).rows.count - height, below > 0 {
            reading.place = (try? rows.rows(from: before, count: below).end) ?? before
        }
        return reading.place != before
    }

    private func jump(toEnd: Bool) {
        if let count = reading.pageCount {
            turn(to: toEnd ? count : 1)
        } else if let (rows, height) = text {
            reading.place = toEnd ? (try? rows.place(height, above: rows.content.size)) ?? reading.place : 0
        } else {
            changeSelection { $0.move(to: toEnd ? $0.items.count : 0) }
        }
    }

    private func turn(to page: Int) {
        guard page >= 1, page <= reading.pageCount ?? 1, page != reading.page else { return }
        (reading.page, reading.place, shown) = (page, 0, nil)
    }

    private func changeSelection(_ change: (inout Selection) -> Void) {
        let before = selection.item?.id
        change(&selection)
        if selection.item?.id != before { (reading, shown) = (Reading(), nil) }
    }
}
