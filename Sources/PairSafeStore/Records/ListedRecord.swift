import PairSafeCrypto

/// An opened record of a kind that shows in lists.
package struct ListedRecord: Equatable, Sendable {
    package let id: ItemID
    package let item: ItemID
    package let payload: [UInt8]

    package init(id: ItemID, item: ItemID, payload: [UInt8]) {
        self.id = id
        self.item = item
        self.payload = payload
    }

    init(from reader: inout ByteReader) throws {
        self.init(
            id: try reader.identifier(), item: try reader.identifier(),
            payload: try reader.field(atMost: SealedRecord.largestListedPayload))
    }

    func write(to writer: inout ByteWriter) {
        writer.identifier(id)
        writer.identifier(item)
        writer.field(payload)
    }
}
