import PairSafe
import PairSafeSystem

/// The columns that text takes on a terminal, once it is escaped.
func displayWidth(_ text: String) -> Int {
    escapingHiddenCharacters(text).unicodeScalars.reduce(0) { $0 + (Terminal.width(of: $1) ?? 1) }
}

/// Fills a table's cell with spaces. Text that is too long is kept whole.
func padded(_ text: String, to width: Int) -> String {
    text + String(repeating: " ", count: max(0, width - displayWidth(text)))
}

/// Escapes text and breaks it into rows of at most `width` columns. There is always at least one.
func wrapped(_ text: String, to width: Int) -> [String] {
    let escaped = escapingHiddenCharacters(text)
    if escaped.utf8.count <= width { return [escaped] }
    var (rows, row, used): ([String], String, Int) = ([], "", 0)
    for scalar in escaped.unicodeScalars {
        let columns = Terminal.width(of: scalar) ?? 1
        if used + columns > width, used > 0 {
            rows.append(row)
            (row, used) = ("", 0)
        }
        row.unicodeScalars.append(scalar)
        used += columns
    }
    return rows + [row]
}

/// Like `wrapped`, but breaks between words where it can.
func wrappedAtSpaces(_ text: String, to width: Int) -> [String] {
    if displayWidth(text) <= width { return [escapingHiddenCharacters(text)] }
    var rows: [String] = []
    for word in text.split(separator: " ", omittingEmptySubsequences: false).map(String.init) {
        if let last = rows.last, displayWidth(last) + 1 + displayWidth(word) <= width {
            rows[rows.count - 1] = last + " " + escapingHiddenCharacters(word)
        } else {
            rows += wrapped(word, to: width)
        }
    }
    return rows
}
