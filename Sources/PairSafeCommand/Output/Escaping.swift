import PairSafeSystem

extension Unicode.Scalar {
    /// True for characters that steer a terminal, reorder text or cannot be seen.
    var isHiddenOrControl: Bool {
        if value < 0xa0 { return value < 0x20 || value >= 0x7f }
        return switch properties.generalCategory {
        case .format, .lineSeparator, .paragraphSeparator: true
        default: properties.isDefaultIgnorableCodePoint && !properties.isVariationSelector
        }
    }
}

/// Text that is safe to send to a terminal. The escapes are those of `$'...'`, so a name can be typed as it is shown.
func escapedForTerminal(_ text: String) -> String {
    if text.utf8.allSatisfy({ $0 >= 0x20 && $0 < 0x7f }) { return text }
    var escaped = ""
    for scalar in text.unicodeScalars {
        switch scalar.value {
        case _ where !scalar.isHiddenOrControl: escaped.unicodeScalars.append(scalar)
        case 0x09: escaped += "\\t"
        case 0x0a: escaped += "\\n"
        case 0x0d: escaped += "\\r"
        case ..<0x80: escaped += "\\x" + hexadecimal(scalar.value, digits: 2)
        case ..<0x10000: escaped += "\\u" + hexadecimal(scalar.value, digits: 4)
        default: escaped += "\\U" + hexadecimal(scalar.value, digits: 8)
        }
    }
    return escaped
}

func hexadecimal(_ number: some BinaryInteger, digits: Int) -> String {
    let text = String(number, radix: 16)
    return String(repeating: "0", count: max(0, digits - text.utf8.count)) + text
}

/// The columns that text takes on a terminal, once it is escaped.
func displayWidth(_ text: String) -> Int {
    escapedForTerminal(text).unicodeScalars.reduce(0) { $0 + (Terminal.width(of: $1) ?? 1) }
}

/// Fills a table's cell with spaces. Text that is too long is kept whole.
func padded(_ text: String, to width: Int) -> String {
    text + String(repeating: " ", count: max(0, width - displayWidth(text)))
}

/// Escapes text and breaks it into rows of at most `width` columns. There is always at least one.
func wrapped(_ text: String, to width: Int) -> [String] {
    let escaped = escapedForTerminal(text)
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
    if displayWidth(text) <= width { return [escapedForTerminal(text)] }
    var rows: [String] = []
    for word in text.split(separator: " ", omittingEmptySubsequences: false).map(String.init) {
        if let last = rows.last, displayWidth(last) + 1 + displayWidth(word) <= width {
            rows[rows.count - 1] = last + " " + escapedForTerminal(word)
        } else {
            rows += wrapped(word, to: width)
        }
    }
    return rows
}
