import PairSafe
import PairSafeMedia

/// A rectangle of cells, counted from the top left corner of the screen.
struct Box: Hashable {
    let left: Int
    let top: Int
    let size: Extent

    init(left: Int, top: Int, width: Int, height: Int) {
        self.left = left
        self.top = top
        size = Extent(max(1, width), max(1, height))
    }

    func centring(_ inner: Extent) -> Box {
        Box(
            left: left + (size.width - inner.width) / 2, top: top + (size.height - inner.height) / 2,
            width: inner.width, height: inner.height)
    }
}

/// What fills one box. Text is held unescaped, and escaped on the way out.
enum Panel: Equatable {
    enum Style: String {
        case plain = "0"
        case faint = "2"
        case inverse = "7"
    }

    case picture(Painting)
    case rows([String], Style = .plain)

    /// A few words in the middle of a box.
    static func note(_ text: String, in box: Box, style: Style = .faint) -> Panel {
        var rows = [""]
        for word in text.split(separator: " ").flatMap({ wrapped(String($0), to: box.size.width) }) {
            let row = rows.removeLast()
            let joined = row.isEmpty ? word : row + " " + word
            rows += displayWidth(joined) <= box.size.width ? [joined] : [row, word]
        }
        let above = [String](repeating: "", count: max(0, box.size.height - rows.count) / 2)
        return .rows(above + rows.map { centred($0, in: box.size.width) }, style)
    }
}

func centred(_ text: String, in width: Int) -> String {
    String(repeating: " ", count: max(0, width - displayWidth(text)) / 2) + text
}

/// Escapes a name and, if it is too long, keeps its end: that is where the names in a folder differ.
func shortened(_ name: String, to width: Int) -> String {
    var rest = escapingHiddenCharacters(name).unicodeScalars.suffix(4 * width + 4)
    if displayWidth(String(rest)) <= width { return String(rest) }
    while !rest.isEmpty, displayWidth(String(rest)) >= width { rest.removeFirst() }
    return "…" + String(rest)
}
