import CTextEncoding
import Glibc

/// Turns text into UTF-8. ICU names the encoding, and iconv converts it.
package final class TextDecoder {
    /// ICU is sure of UTF-8 only from four characters beyond ASCII, so it is shown the text that many times.
    private static let showings: Int = 4

    /// No byte becomes more than this many.
    static let growth: Int = 4

    let confidence: Int
    private let converter: iconv_t
    private let unitSize: Int

    /// Nil if no byte-order mark starts these bytes.
    package convenience init?(markedIn start: [UInt8]) {
        self.init(text_marked_encoding(start, Int32(start.count)), confidence: 100)
    }

    /// Nil if the text is in no encoding that this machine knows.
    convenience init?(for text: ContentInMemory) {
        let shown = ContentInMemory(capacity: text.size * Self.showings) { buffer in
            (0..<Self.showings).reduce(0) { done, _ in done + text.read(into: .init(rebasing: buffer[done...]), at: 0) }
        }
        var confidence: Int32 = 0
        let name = shown.withBytes { text_likeliest_encoding($0.baseAddress, Int32($0.count), &confidence) }
        self.init(name, confidence: Int(confidence))
    }

    private init?(_ name: UnsafePointer<CChar>?, confidence: Int) {
        guard let name, let opened = iconv_open("UTF-8", name), Int(bitPattern: opened) != -1 else { return nil }
        (converter, self.confidence, unitSize) = (
            opened, confidence, ["UTF-16": 2, "UTF-32": 4][String(String(cString: name).prefix(6))] ?? 1
        )
    }

    deinit { iconv_close(converter) }

    /// Also returns how much it left, which is the start of a character. A stray byte stays as it is. A
    /// wider unit that is no character becomes U+FFFD, since its bytes might spell a line feed.
    package func decode(_ bytes: UnsafeRawBufferPointer) -> (text: ContentInMemory, left: Int) {
        var (input, left) = (
            UnsafeMutablePointer(mutating: bytes.baseAddress?.assumingMemoryBound(to: CChar.self)), bytes.count
        )
        let text = ContentInMemory(capacity: bytes.count * Self.growth) { buffer in
            var (output, room) = (buffer.baseAddress?.assumingMemoryBound(to: CChar.self), buffer.count)
            while iconv(converter, &input, &left, &output, &room) == -1, errno == EILSEQ, left >= unitSize, room >= 3,
                let from = input, let to = output
            {
                let filler = unitSize == 1 ? [from.pointee] : "\u{fffd}".utf8.map(CChar.init(truncatingIfNeeded:))
                to.update(from: filler, count: filler.count)
                (input, output, left, room) = (from + unitSize, to + filler.count, left - unitSize, room - filler.count)
            }
            return buffer.count - room
        }
        return (text, left)
    }
}
