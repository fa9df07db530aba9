import PairSafeSystem

/// Puts panels on the terminal, and redraws only those that have changed.
final class Stage {
    /// A slow terminal takes long over a picture, so the lock is looked for between pieces of this size.
    private static let pieceSize: Int = 8_192
    /// Capital letters make kitty free a picture's data too.
    private static let deleteKittyPictures: String = "\u{1b}_Ga=d,d=A\u{1b}\\"

    private let terminal: Terminal
    private let isKitty: Bool
    private let isLocked: () -> Bool
    private var shown: [Box: Panel] = [:]
    private var pending: String = ""

    init(terminal: Terminal, method: Painter.Method, isLocked: @escaping () -> Bool) {
        self.terminal = terminal
        self.isLocked = isLocked
        isKitty = method == .kitty
    }

    func show(_ panels: [Box: Panel]) {
        if Set(panels.keys) != Set(shown.keys) { clear() }
        // From the top down, so that the status line tells of what is on the screen already.
        for (box, panel) in panels.sorted(by: { ($0.key.top, $0.key.left) < ($1.key.top, $1.key.left) }) {
            guard shown[box] != panel, !isLocked() else { continue }
            draw(panel, in: box, over: shown[box])
            shown[box] = panel
        }
        flush()
    }

    func clear() {
        pending += (isKitty ? Self.deleteKittyPictures : "") + "\u{1b}[0m\u{1b}[H\u{1b}[2J"
        shown = [:]
        flush()
    }

    private func draw(_ panel: Panel, in box: Box, over old: Panel?) {
        if isKitty, case .picture(let painting) = old {
            let place = box.centring(painting.cells)
            pending += "\u{1b}_Ga=d,d=P,x=\(place.left + 1),y=\(place.top + 1)\u{1b}\\"
        }
        switch panel {
        case .rows(let rows, let style):
            write(rows, style, in: box)
        case .picture(let painting):
            if old != nil { write([], .plain, in: box) }
            let place = box.centring(painting.cells)
            painting.forEachRow { row, bytes in
                move(to: place, row: row)
                flush()
                writeUnlessLocked(bytes)
            }
            pending += "\u{1b}[0m"
        }
    }

    private func write(_ rows: [String], _ style: Panel.Style, in box: Box) {
        pending += "\u{1b}[\(style.rawValue)m"
        for row in 0..<box.size.height {
            move(to: box, row: row)
            pending += padded(row < rows.count ? wrapped(rows[row], to: box.size.width)[0] : "", to: box.size.width)
        }
        pending += "\u{1b}[0m"
    }

    private func writeUnlessLocked(_ bytes: UnsafeRawBufferPointer) {
        for start in stride(from: 0, to: bytes.count, by: Self.pieceSize) {
            guard !isLocked() else {
                // Ends the sequence that was cut, and kitty's transfer, so that what follows is obeyed.
                if start > 0 { pending += "\u{1b}\\" + (isKitty ? "\u{1b}_Gm=0,q=2\u{1b}\\" : "") }
                return
            }
            terminal.write(UnsafeRawBufferPointer(rebasing: bytes[start...].prefix(Self.pieceSize)))
        }
    }

    private func move(to box: Box, row: Int) { pending += "\u{1b}[\(box.top + row + 1);\(box.left + 1)H" }

    private func flush() {
        terminal.write(pending)
        pending = ""
    }
}
