import PairSafeCrypto

/// A request for bytes of a stored item. Wants are served in the order in which they were sent.
package struct Want: Equatable, Sendable {
    package static let mostOutstanding: Int = 2048

    package let id: ItemID
    /// From where an earlier transfer stopped, to the size that the holder announced.
    package let range: Range<Int>

    package init(id: ItemID, range: Range<Int>) {
        self.id = id
        self.range = range
    }

    init(from reader: inout ByteReader) throws {
        id = try reader.identifier()
        let (start, end) = (try reader.size(), try reader.size())
        guard start < end else { throw EncodingFault() }
        range = start..<end
    }

    func write(to writer: inout ByteWriter) {
        writer.identifier(id)
        writer.size(range.lowerBound)
        writer.size(range.upperBound)
    }
}
