import CUTF8Proc
import PairSafeMedia

/// Takes case and accents out of text, so that spellings that people think of as one become the same bytes.
enum Folding {
    private static let options: utf8proc_option_t = utf8proc_option_t(
        [UTF8PROC_DECOMPOSE, UTF8PROC_COMPAT, UTF8PROC_CASEFOLD, UTF8PROC_STRIPMARK, UTF8PROC_IGNORE]
            .reduce(0) { $0 | $1.rawValue })
    /// No character decomposes into more.
    private static let mostScalars: Int = 18
    /// Thai and Lao; Chinese and Japanese; Korean, which recognition breaks into syllables; and wide forms.
    private static let unspacedScripts: [ClosedRange<UInt32>] = [
        0xe00...0xeff, 0x2e80...0x9fff, 0xac00...0xd7af, 0xff00...0xffef,
    ]
    /// What Unicode does not decompose, and people type without the stroke or the curl.
    private static let plainForms: [Unicode.Scalar: String] = [
        "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe",
        "‘": "'", "’": "'", "“": "\"", "”": "\"", "‐": "-", "–": "-", "—": "-",
    ]

    /// `joining` also drops hyphens, and the gaps that print and recognition leave inside words.
    static func folded(_ text: UnsafeRawBufferPointer, joining: Bool = false) -> ContentInMemory {
        // Hangul and its like grow to three times their size.
        let roomy = ContentInMemory(capacity: text.count * 4 + 64) { fold(text, into: $0, joining: joining).written }
        return ContentInMemory(capacity: roomy.size) { roomy.read(into: $0, at: 0) }
    }

    /// Where in `text` the character is that `offset` of its folded form comes from.
    static func origin(of offset: Int, in text: UnsafeRawBufferPointer, joining: Bool) -> Int {
        var read = 0
        _ = ContentInMemory(capacity: offset) { buffer in
            read = fold(text, into: buffer, joining: joining).read
            return buffer.count
        }
        return read
    }

    static func hasGapsInWords(_ text: UnsafeRawBufferPointer) -> Bool {
        text.indices.contains { text[$0] <= 0x20 && isGapInWord(at: $0, of: text) }
    }

    /// A line's end after a hyphen, or a blank between two characters of a script that has no blanks between words.
    private static func isGapInWord(at index: Int, of text: UnsafeRawBufferPointer) -> Bool {
        guard index > 0, index + 1 < text.count else { return false }
        if text[index - 1] < 0x80 { return text[index] == 0x0a && text[index - 1] == UInt8(ascii: "-") }
        let (before, after) = (text.scalar(at: max(0, index - 3)).scalar.value, text.scalar(at: index + 1).scalar.value)
        let isSoftHyphen = index > 1 && text.scalar(at: index - 2).scalar == "\u{ad}"
        if text[index] == 0x0a, isSoftHyphen || before == 0x2010 { return true }
        return [before, after].allSatisfy { value in unspacedScripts.contains { $0.contains(value) } }
    }

    /// Stops before the first character that does not fit.
    private static func fold(_ text: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer, joining: Bool)
        -> (read: Int, written: Int)
    {
        withUnsafeTemporaryAllocation(of: utf8proc_int32_t.self, capacity: mostScalars) { parts in
            var (read, writer) = (0, TextWriter(output))
            while read < text.count {
                let byte = text[read]
                if joining, byte == UInt8(ascii: "-") || (byte <= 0x20 && isGapInWord(at: read, of: text)) {
                    read += 1
                    continue
                }
                if byte < 0x80 {
                    guard writer.append(byte < 0x20 ? 0x20 : byte &- 0x41 < 26 ? byte | 0x20 : byte) else { break }
                    read += 1
                    continue
                }
                let (scalar, length) = text.scalar(at: read)
                let count = utf8proc_decompose_char(Int32(scalar.value), parts.baseAddress, parts.count, options, nil)
                let start = writer.count
                let fits = parts.prefix(max(count, 0)).allSatisfy { value in
                    guard let part = Unicode.Scalar(UInt32(value)) else { return true }
                    if joining, value == 0x2010 { return true }
                    let plain = value < 0x250 || (0x2010...0x201d).contains(value) ? plainForms[part] : nil
                    return plain?.utf8.allSatisfy { writer.append($0) } ?? writer.append(part)
                }
                guard fits else {
                    writer.rewind(to: start)
                    break
                }
                read += length
            }
            return (read, writer.count)
        }
    }
}

extension UnsafeRawBufferPointer {
    /// Names and the partner's records need not be UTF-8. A stray byte stands for the character of its value.
    func scalar(at offset: Int) -> (scalar: Unicode.Scalar, length: Int) {
        if self[offset] < 0x80 { return (Unicode.Scalar(self[offset]), 1) }
        var value: utf8proc_int32_t = 0
        let length = utf8proc_iterate(
            baseAddress?.advanced(by: offset).assumingMemoryBound(to: UInt8.self), count - offset, &value)
        return length > 0 ? (Unicode.Scalar(UInt32(value)) ?? " ", length) : (Unicode.Scalar(self[offset]), 1)
    }
}
