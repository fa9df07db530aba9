import PairSafeCrypto

/// One thing that happened in an open safe, as this machine saw it.
package struct LogLine: Equatable, Sendable {
    package enum Action: UInt8, Sendable {
        case opened = 1
        case added, read, exported, mounted, removed, rekeyed, renamed, trashed, restored
    }

    package let date: Int64
    package let action: Action
    /// The side of the safe whose person did it; nil for both.
    package let side: Side?
    package let item: ItemID
    package let name: [UInt8]
    /// More than 1 where the partner named only some of the items.
    package let count: Int

    package init(
        date: Int64, _ action: Action, by side: Side?, item: ItemID = .none, name: [UInt8] = [], count: Int = 1
    ) {
        self.date = date
        self.action = action
        self.side = side
        self.item = item
        self.name = Array(name.prefix(Limits.pathBytes))
        self.count = count
    }

    package init(from reader: inout ByteReader) throws {
        self.init(
            date: try reader.integer(), try reader.code(), by: try reader.optional { try $0.code() },
            item: try reader.identifier(), name: try reader.field(atMost: Limits.pathBytes), count: try reader.size())
    }

    func write(to writer: inout ByteWriter) {
        writer.integer(date)
        writer.code(action)
        writer.optional(side) { $0.code($1) }
        writer.identifier(item)
        writer.field(name)
        writer.size(count)
    }
}
