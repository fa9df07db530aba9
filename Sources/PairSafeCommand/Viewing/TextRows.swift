import PairSafe
import PairSafeMedia

/// Breaks text of any length into harmless rows, reading only the part that is looked at. Places are byte offsets.
struct TextRows {
    let content: any Content
    let width: Int

    /// Characters without width would otherwise make a row endless.
    private var mostBytesInRow: Int { 4 * width + 8 }

    /// Up to `count` rows, and the place after them.
    func rows(from start: Int, count: Int) throws -> (rows: [String], end: Int) {
        try content.withBytes(at: start, count: count * mostBytesInRow) { bytes in
            var (rows, rest) = ([String](), bytes[...])
            while rows.count < count, !rest.isEmpty { rows.append(takeRow(from: &rest)) }
            return (rows, start + rest.startIndex)
        }
    }

    /// Where the row starts that is `count` rows above `place`.
    func place(_ count: Int, above place: Int) throws -> Int {
        // Starting in mid-line does no harm: the next line break brings the rows into step.
        let start = max(0, place - (count + 1) * mostBytesInRow) / 4_096 * 4_096
        return try content.withBytes(at: start, count: place - start) { bytes in
            var (starts, rest) = ([Int](), bytes[...])
            while !rest.isEmpty {
                starts.append(start + rest.startIndex)
                _ = takeRow(from: &rest)
            }
            return starts.suffix(count).first ?? place
        }
    }

    private func takeRow(from rest: inout Slice<UnsafeRawBufferPointer>) -> String {
        var (row, used) = ("", 0)
        let last = rest.startIndex + mostBytesInRow - 4
        while let byte = rest.first, rest.startIndex < last {
            if byte == 0x0a || rest.starts(with: [0x0d, 0x0a]) {
                rest = rest.dropFirst(byte == 0x0a ? 1 : 2)
                break
            }
            let (shown, length) = byte == 0x09 ? (tab(after: used), 1) : Self.character(startOf: rest)
            let columns = displayWidth(shown)
            if used + columns > width, used > 0 { break }
            row += shown
            (used, rest) = (used + columns, rest.dropFirst(length))
        }
        return row
    }

    private func tab(after used: Int) -> String { String(repeating: " ", count: 8 - used % 8) }

    private static func character(startOf bytes: Slice<UnsafeRawBufferPointer>) -> (shown: String, length: Int) {
        let lead = bytes[bytes.startIndex]
        let length = max(1, (~lead).leadingZeroBitCount)
        guard let text = String(validating: bytes.prefix(length), as: UTF8.self) else { return (readable([lead]), 1) }
        // Some editors start every file with a byte order mark.
        return (text == "\u{feff}" && bytes.startIndex == 0 ? "" : escapingHiddenCharacters(text), length)
    }
}
