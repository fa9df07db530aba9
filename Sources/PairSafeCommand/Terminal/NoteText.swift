import Glibc
import PairSafe
import PairSafeBase

/// The text of a note that is being typed, and the cursor in it.
struct NoteText {
    static let mostBytes: Int = Limits.noteBytes

    private(set) var scalars: [Unicode.Scalar] = []
    private(set) var cursor: Int = 0
    private var byteCount: Int = 0

    /// Nil unless the bytes are a short text. The cursor starts at the end.
    init?(_ bytes: [UInt8]) {
        guard bytes.count <= Self.mostBytes, !bytes.contains(0), let text = String(validating: bytes, as: UTF8.self)
        else { return nil }
        // An array that never grows leaves no copies behind.
        scalars.reserveCapacity(Self.mostBytes)
        scalars += text.unicodeScalars
        (cursor, byteCount) = (scalars.count, bytes.count)
    }

    var bytes: [UInt8] { scalars.flatMap(\.utf8) }
    var isFull: Bool { byteCount + 4 > Self.mostBytes }

    mutating func wipe() {
        scalars.withUnsafeMutableBytes { if let start = $0.baseAddress { explicit_bzero(start, $0.count) } }
    }

    mutating func handle(_ key: RawScreen.Key) {
        switch key {
        case .character("\r"), .character("\n"): insert("\n")
        case .character("\u{7f}"), .character("\u{08}"): remove(max(0, cursor - 1)..<cursor)
        case .character("\u{15}"): remove(lineStart(at: cursor)..<cursor)
        case .home, .character("\u{01}"): cursor = lineStart(at: cursor)
        case .end, .character("\u{05}"): cursor = lineEnd(at: cursor)
        case .character(let scalar): if scalar == "\t" || scalar.value >= 0x20 { insert(scalar) }
        case .left: cursor = max(0, cursor - 1)
        case .right: cursor = min(scalars.count, cursor + 1)
        case .up: moveToLine(at: lineStart(at: cursor) - 1)
        case .down: moveToLine(at: lineEnd(at: cursor) + 1)
        case .pageUp: cursor = 0
        case .pageDown: cursor = scalars.count
        case .escape, .redraw: break
        }
    }

    mutating func deleteForwards() { remove(cursor..<min(scalars.count, cursor + 1)) }

    /// The text in escaped rows, and the cursor's place among them.
    func layout(width: Int) -> (rows: [String], row: Int, column: Int) {
        var (rows, used, place) = ([""], 0, (row: 0, column: 0))
        for (index, scalar) in (scalars + ["\n"]).enumerated() {
            let shown = scalar == "\n" ? "" : escapingHiddenCharacters(String(scalar))
            let columns = displayWidth(shown)
            if used + columns > width {
                rows.append("")
                used = 0
            }
            if index == cursor { place = (rows.count - 1, used) }
            rows[rows.count - 1] += shown
            used += columns
            if scalar == "\n", index < scalars.count {
                rows.append("")
                used = 0
            }
        }
        return (rows, place.row, place.column)
    }

    private mutating func insert(_ scalar: Unicode.Scalar) {
        guard byteCount + scalar.utf8.count <= Self.mostBytes else { return }
        scalars.insert(scalar, at: cursor)
        (cursor, byteCount) = (cursor + 1, byteCount + scalar.utf8.count)
    }

    private mutating func remove(_ range: Range<Int>) {
        byteCount -= scalars[range].reduce(0) { $0 + $1.utf8.count }
        scalars.removeSubrange(range)
        cursor = range.lowerBound
    }

    private mutating func moveToLine(at index: Int) {
        guard (0...scalars.count).contains(index) else { return }
        cursor = min(lineStart(at: index) + cursor - lineStart(at: cursor), lineEnd(at: index))
    }

    private func lineStart(at index: Int) -> Int { (scalars[..<index].lastIndex(of: "\n") ?? -1) + 1 }
    private func lineEnd(at index: Int) -> Int { scalars[index...].firstIndex(of: "\n") ?? scalars.count }
}
