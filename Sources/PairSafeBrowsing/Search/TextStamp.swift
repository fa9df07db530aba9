/// How an item's text was read, so that a better reader knows to read it again. It follows the words in a `text`
/// record, in bytes that release 1 takes for blanks.
package struct TextStamp: Equatable, Sendable {
    package static let size: Int = 16
    /// Rises when pairsafe learns to read something that it missed before.
    static let ownEdition: UInt8 = 1
    private static let mark: [UInt8] = [0x0a, 0x01]

    package var edition: UInt8 = ownEdition
    /// The item is of no kind that was known, so it may have words that nobody has read.
    package var isUnknownKind: Bool = false
    /// `Languages.marks` of those that recognised its pictures, or 0 if none was needed.
    package var languages: UInt64 = 0

    package init() {}

    package init?(endOf record: UnsafeRawBufferPointer) {
        let bytes = Array(record.dropFirst().suffix(Self.size))
        guard bytes.count == Self.size, bytes.starts(with: Self.mark), bytes.allSatisfy({ $0 < 0x20 }), bytes[3] <= 1
        else { return nil }
        (edition, isUnknownKind) = (bytes[2], bytes[3] == 1)
        languages = bytes[4...].reduce(0) { $0 << 5 | UInt64($1) }
    }

    package var bytes: [UInt8] {
        Self.mark + [edition, isUnknownKind ? 1 : 0]
            + (0..<12).reversed().map { UInt8(languages >> (5 * UInt64($0)) & 31) }
    }
}
