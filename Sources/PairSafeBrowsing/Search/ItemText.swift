import PairSafeMedia

/// The words of one item, as a `text` record holds them: a flag, UTF-8 and a stamp. The partner may have written that.
package struct ItemText: Sendable {
    /// With the flag and the stamp.
    package static let mostBytes: Int = 256 << 10

    /// Nil if release 1 read it.
    package private(set) var stamp: TextStamp?
    private let record: ContentInMemory
    private let folded: ContentInMemory
    /// Nil unless the text has gaps inside words.
    private let joined: ContentInMemory?

    package init?(record: ContentInMemory) {
        guard (1...Self.mostBytes).contains(record.size), record.withBytes({ $0[0] }) <= 1 else { return nil }
        let stamp = record.withBytes(TextStamp.init(endOf:))
        self.init(
            checked: stamp == nil
                ? record : ContentInMemory(capacity: record.size - TextStamp.size) { record.read(into: $0, at: 0) })
        self.stamp = stamp
    }

    /// Keeps one space or line break between words. Of a text that is too long, half the room goes to its start, and
    /// the other half to each later word once, so that a book can still be found by any of its words.
    package init(condensing parts: [ContentInMemory], isCutShort: Bool = false) {
        let isTooLong = parts.reduce(1) { $0 + $1.size + 1 } > Self.mostBytes - TextStamp.size
        let record = ContentInMemory(capacity: Self.mostBytes - TextStamp.size) { buffer in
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
        joined = record.withBytes { bytes in
            let text = UnsafeRawBufferPointer(rebasing: bytes.dropFirst())
            return Folding.hasGapsInWords(text) ? Folding.folded(text, joining: true) : nil
        }
    }

    /// Words that were found in languages which this machine lacks are kept.
    func stamped(_ stamp: TextStamp, after earlier: ItemText?) -> ItemText {
        var (text, stamp) = (self, stamp)
        if let earlier, let languages = earlier.stamp?.languages, languages & ~stamp.languages != 0 {
            let parts = [record, earlier.record].map { part in
                ContentInMemory(capacity: part.size - 1) { part.read(into: $0, at: 1) }
            }
            text = ItemText(condensing: parts, isCutShort: isCutShort)
            stamp.languages |= languages
        }
        text.stamp = stamp
        return text
    }

    /// The caller wipes it.
    package var payload: [UInt8] {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(record.size + TextStamp.size)
        record.withBytes { bytes += $0 }
        bytes += stamp?.bytes ?? []
        return bytes
    }

    /// True if a limit kept some of the item's words out.
    package var isCutShort: Bool { record.withBytes { $0[0] == 1 } }

    var bytesInMemory: Int { record.size + folded.size + (joined?.size ?? 0) }

    /// Where the term first is in the folded text, or else in the joined one.
    func place(of term: SearchTerms.Term) -> (offset: Int, isJoined: Bool)? {
        folded.offset(of: term.folded).map { ($0, false) } ?? joined?.offset(of: term.joined).map { ($0, true) }
    }

    /// The part of its line that surrounds this place.
    func context(at found: (offset: Int, isJoined: Bool)) -> String {
        let (before, after) = (30, 70)
        return record.withBytes { record in
            let text = UnsafeRawBufferPointer(rebasing: record.dropFirst())
            let place = Folding.origin(of: found.offset, in: text, joining: found.isJoined)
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
