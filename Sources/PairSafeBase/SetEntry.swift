/// One member of a safe's set: an item that a machine holds, or a removal.
package struct SetEntry: Equatable, Sendable {
    package static let mostPerMessage: Int = 2048

    package let id: ItemID
    /// The stored item's size in bytes; 0 for a removal.
    package let size: Int

    package init(id: ItemID, size: Int) {
        self.id = id
        self.size = size
    }

    package init(removing id: ItemID) { self.init(id: id, size: 0) }

    package init(from reader: inout ByteReader) throws {
        self.init(id: try reader.identifier(), size: try reader.size())
    }

    package var isRemoval: Bool { size == 0 }

    package func write(to writer: inout ByteWriter) {
        writer.identifier(id)
        writer.size(size)
    }
}
