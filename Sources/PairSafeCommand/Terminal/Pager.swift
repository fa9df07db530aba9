/// Shows long output a screen at a time. An outside pager could keep names in its own files.
struct Pager {
    private let count: Int
    private let rows: (_ entry: Int) -> [String]?
    private var hasFailed: Bool = false
    private(set) var top: Int = 0

    /// The rows must be escaped already.
    init(rows: [String]) { self.init(count: rows.count) { [rows[$0]] } }

    /// For entries that are fetched as they come into sight. Each has one row or more; nil ends the paging.
    init(count: Int, rows: @escaping (_ entry: Int) -> [String]?) { (self.count, self.rows) = (count, rows) }

    mutating func run(on screen: RawScreen) {
        repeat {
            draw(on: screen)
        } while !hasFailed && screen.nextKey().map { handle($0, height: screen.size.rows - 1) } == true
        screen.write("\r\u{1b}[K")
    }

    /// Returns false to leave.
    mutating func handle(_ key: RawScreen.Key, height: Int) -> Bool {
        let shown = page(of: top..<count, height: height).count
        switch key {
        case .character("q"), .character("Q"), .escape: return false
        case .character(" "), .character("\n"), .character("\r"):
            if top + shown >= count { return false }
            top += key == .character(" ") ? shown : 1
        case .pageDown, .right, .character("f"): top += shown
        case .pageUp, .left, .character("b"): top -= page(of: (0..<top).reversed(), height: height).count
        case .down, .character("j"): top += 1
        case .up, .character("k"): top = max(top - 1, 0)
        case .home, .character("g"): top = 0
        case .end, .character("G"): top = count
        case .character, .redraw: break
        }
        // The last entries are fetched only once they may be in sight.
        if top + max(height, 1) > count {
            top = min(top, count - page(of: (0..<count).reversed(), height: height).count)
        }
        return true
    }

    /// The rows of as many of these entries as fit, and of the first in any case.
    private mutating func page(of entries: some Sequence<Int>, height: Int) -> [[String]] {
        var (page, room) = ([[String]](), height)
        for entry in entries {
            guard !hasFailed, let rows = rows(entry) else {
                hasFailed = true
                break
            }
            room -= rows.count
            guard room >= 0 || page.isEmpty else { break }
            page.append(rows)
        }
        return page
    }

    private mutating func draw(on screen: RawScreen) {
        let size = screen.size
        let page = page(of: top..<count, height: size.rows - 1)
        guard !hasFailed else { return }
        let status =
            "\(top + 1)-\(top + page.count) of \(count)   " + (screen.news ?? "Space: more   b: back   q: quit")
        let body = page.joined().prefix(size.rows - 1).map { "\u{1b}[K" + wrapped($0, to: size.columns)[0] + "\n" }
        screen.write(
            "\u{1b}[H" + body.joined() + "\u{1b}[J\u{1b}[7m" + wrapped(status, to: size.columns - 1)[0] + "\u{1b}[0m")
    }
}
