/// A file as UTF-8, and how sure ICU is of its encoding, from 0 to 100.
package struct DecodedText {
    package typealias Source = (ContentInMemory) throws -> DecodedText?

    package let text: ContentInMemory
    package let confidence: Int

    /// ICU and iconv run in a child, since the file may be made to attack them, and they wipe nothing.
    package static func source(in decoder: ConfinedDecoder) -> Source {
        let child = LastingDecoder(decoder, job: .text)
        return { DecodedText(answer: try child.answer(to: $0, limit: $0.size * TextDecoder.growth + 1)) }
    }

    /// For content of no known kind. ICU names an encoding for any bytes at all, and calls a match good only above 50.
    package static func isText(_ content: any Content, _ decode: Source) throws -> Bool {
        let start = try ContentInMemory(capacity: ContentKind.sampleSize) { try content.read(into: $0, at: 0) }
        guard let decoded = try decode(start), decoded.confidence > 50 else { return false }
        return try decoded.text.kind() == .text
    }

    /// What the child says: the confidence and the text, or nothing if it knows no encoding for the file.
    package static func answer(for file: ContentInMemory) -> ContentInMemory {
        guard let decoder = TextDecoder(for: file) else { return ContentInMemory(taking: []) }
        let text = file.withBytes(decoder.decode).text
        return ContentInMemory(capacity: text.size + 1) { buffer in
            buffer[0] = UInt8(clamping: decoder.confidence)
            return 1 + text.read(into: .init(rebasing: buffer[1...]), at: 0)
        }
    }

    package init?(answer: ContentInMemory) {
        guard let first = answer.withBytes(\.first) else { return nil }
        (confidence, text) = (Int(first), ContentInMemory(capacity: answer.size - 1) { answer.read(into: $0, at: 1) })
    }
}
