/// One member of a safe's set: an item that a machine holds, or a removal.
package struct Entry: Equatable, Sendable {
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

/// Stands for a set of entries, in any order. A partner could forge a match, but could as well remove the items.
package struct Fingerprint: Equatable, Sendable {
    package private(set) var count: Int = 0
    private var high: UInt64 = 0
    private var low: UInt64 = 0

    package init(of entries: some Sequence<Entry> = []) {
        for entry in entries { insert(entry) }
    }

    package init(from reader: inout ByteReader) throws {
        (count, high, low) = (Int(try reader.integer(UInt32.self)), try reader.integer(), try reader.integer())
    }

    package func write(to writer: inout ByteWriter) {
        writer.integer(UInt32(count))
        writer.integer(high)
        writer.integer(low)
    }

    package mutating func insert(_ entry: Entry) { toggle(entry, countingBy: 1) }
    package mutating func remove(_ entry: Entry) { toggle(entry, countingBy: -1) }

    /// The size is left out: a truncated copy is damage, not another item.
    private mutating func toggle(_ entry: Entry, countingBy change: Int) {
        let text = (entry.id.high.bigEndian, entry.id.low.bigEndian, UInt8(entry.isRemoval ? 1 : 0))
        let hash = withUnsafeBytes(of: text) { Checksum.of(.init(rebasing: $0[..<17])) }
        (count, high, low) = (count + change, high ^ hash.high, low ^ hash.low)
    }
}
