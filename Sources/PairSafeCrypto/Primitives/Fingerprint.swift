/// Stands for a set of entries, in any order. A partner could forge a match, but could as well remove the items.
package struct Fingerprint: Equatable, Sendable {
    package private(set) var count: Int = 0
    private var high: UInt64 = 0
    private var low: UInt64 = 0

    package init(of entries: some Sequence<SetEntry> = []) {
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

    package mutating func insert(_ entry: SetEntry) { toggle(entry, countingBy: 1) }
    package mutating func remove(_ entry: SetEntry) { toggle(entry, countingBy: -1) }

    /// The size is left out: a truncated copy is damage, not another item.
    private mutating func toggle(_ entry: SetEntry, countingBy change: Int) {
        let text = (entry.id.high.bigEndian, entry.id.low.bigEndian, UInt8(entry.isRemoval ? 1 : 0))
        let hash = withUnsafeBytes(of: text) { Checksum.of(.init(rebasing: $0[..<17])) }
        (count, high, low) = (count + change, high ^ hash.high, low ^ hash.low)
    }
}
