/// Shows long output a screen at a time. An outside pager could keep names in its own files.
struct Pager {
    private let rows: [String]
    private(set) var top: Int = 0

    /// The rows must be escaped already.
    init(rows: [String]) { self.rows = rows }

    mutating func run(on screen: RawScreen) {
        repeat {
            draw(on: screen)
        } while screen.nextKey().map { handle($0, height: screen.size.rows - 1) } == true
        screen.write("\r\u{1b}[K")
    }

    /// Returns false to leave.
    mutating func handle(_ key: RawScreen.Key, height: Int) -> Bool {
        let last = max(0, rows.count - height)
        switch key {
        case .character("q"), .character("Q"), .escape: return false
        case .character(" "), .character("\n"), .character("\r"):
            if top >= last { return false }
            top += key == .character(" ") ? height : 1
        case .pageDown, .right, .character("f"): top += height
        case .pageUp, .left, .character("b"): top -= height
        case .down, .character("j"): top += 1
        case .up, .character("k"): top -= 1
        case .home, .character("g"): top = 0
        case .end, .character("G"): top = last
        case .character, .redraw: break
        }
        top = min(max(top, 0), last)
        return true
    }

    private func draw(on screen: RawScreen) {
        let size = screen.size
        let page = rows.dropFirst(top).prefix(size.rows - 1)
        let status =
            "\(top + 1)-\(top + page.count) of \(rows.count)   " + (screen.news ?? "Space: more   b: back   q: quit")
        let body = page.map { "\u{1b}[K" + wrapped($0, to: size.columns)[0] + "\n" }.joined()
        screen.write("\u{1b}[H" + body + "\u{1b}[J\u{1b}[7m" + wrapped(status, to: size.columns - 1)[0] + "\u{1b}[0m")
    }
}
