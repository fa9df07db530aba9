import PairSafeMedia

/// The words of one item, as a `text` record holds them: a flag, then UTF-8. The partner may have written that record.
package struct ItemText: Sendable {
    /// With the flag.
    package static let mostBytes: Int = 256 << 10

    private let record: ContentInMemory
    private let folded: ContentInMemory

    package init?(record: ContentInMemory) {
        guard (1...Self.mostBytes).contains(record.size), record.withBytes({ $0[0] }) <= 1 else { return nil }
        self.init(checked: record)
    }

    /// Keeps one space or line break between words. Of a text that is too long, half the room goes to its start, and
    /// the other half to each later word once, so that a book can still be found by any of its words.
    package init(condensing parts: [ContentInMemory], isCutShort: Bool = false) {
        let isTooLong = parts.reduce(1) { $0 + $1.size + 1 } > Self.mostBytes
        let record = ContentInMemory(capacity: Self.mostBytes) { buffer in
            var condenser = Condenser(buffer, verbatimBytes: isTooLong ? Self.mostBytes / 2 : .max)
            let isWhole = parts.allSatisfy { part in part.withBytes { condenser.add($0) } }
            buffer[0] = isWhole && !isCutShort ? 0 : 1
            return condenser.writer.count
        }
        self.init(checked: ContentInMemory(capacity: record.size) { record.read(into: $0, at: 0) })
    }

    private init(checked record: ContentInMemory) {
        self.record = record
        folded = record.withBytes { Folding.folded(UnsafeRawBufferPointer(rebasing: $0.dropFirst())) }
    }

    /// The caller wipes it.
    package var payload: [UInt8] { record.withBytes { Array($0) } }

    /// True if a limit kept some of the item's words out.
    package var isCutShort: Bool { record.withBytes { $0[0] == 1 } }

    var bytesInMemory: Int { record.size + folded.size }

    /// Where `term` first is in the folded text.
    func offset(of term: ContentInMemory) -> Int? { folded.offset(of: term) }

    /// The part of its line that surrounds this offset of the folded text.
    func context(at offset: Int) -> String {
        let (before, after) = (30, 70)
        return record.withBytes { record in
            let text = UnsafeRawBufferPointer(rebasing: record.dropFirst())
            let place = Folding.origin(of: offset, in: text)
            func isInsideCharacter(_ index: Int) -> Bool { text[index] & 0xc0 == 0x80 }
            var (start, end) = (max(place - before, 0), min(place + after, text.count))
            let lineStart = text[start..<place].lastIndex(of: 0x0a).map { $0 + 1 } ?? (start == 0 ? 0 : nil)
            let lineEnd = text[place..<end].firstIndex(of: 0x0a) ?? (end == text.count ? end : nil)
            start = lineStart ?? text[start..<place].firstIndex(of: 0x20).map { $0 + 1 } ?? start
            end = lineEnd ?? text[(place + end) / 2..<end].lastIndex(of: 0x20) ?? end
            while start < place, isInsideCharacter(start) { start += 1 }
            while end > place, end < text.count, isInsideCharacter(end) { end -= 1 }
            return (lineStart == nil ? "…" : "") + String(decoding: text[start..<end], as: UTF8.self)
                + (lineEnd == nil ? "…" : "")
        }
    }
}

private struct Condenser {
    private(set) var writer: TextWriter
    private let verbatimBytes: Int
    private var seenWords: Set<Int> = []
    private var wordStart: Int = 1
    private var startsLine: Bool = false

    init(_ buffer: UnsafeMutableRawBufferPointer, verbatimBytes: Int) {
        writer = TextWriter(buffer)
        self.verbatimBytes = verbatimBytes
        _ = writer.append(UInt8(0))
    }

    /// Returns false once the buffer is full.
    mutating func add(_ text: UnsafeRawBufferPointer) -> Bool {
        var offset = 0
        while offset < text.count {
            let (scalar, length) = text.scalar(at: offset)
            offset += length
            if scalar.value <= 0x20 || scalar == "\u{feff}" || (!scalar.isASCII && scalar.properties.isWhitespace) {
                endWord()
                if (0x0a...0x0d).contains(scalar.value) { startsLine = true }
                continue
            }
            if writer.count == wordStart {
                guard wordStart == 1 || writer.append(UInt8(startsLine ? 0x0a : 0x20)) else { return false }
                startsLine = false
            }
            guard writer.append(scalar) else { return false }
        }
        endWord()
        startsLine = true
        return true
    }

    private mutating func endWord() {
        if wordStart > verbatimBytes, writer.count > wordStart {
            var hasher = Hasher()
            hasher.combine(bytes: writer.bytes(from: wordStart + 1))
            if !seenWords.insert(hasher.finalize()).inserted { writer.rewind(to: wordStart) }
        }
        wordStart = writer.count
    }
}
