import PairSafeCrypto
import PairSafeStore

extension ItemSet {
    func hasContent(_ id: ItemID, of file: SourceFile, unless cancellation: Cancellation) throws -> Bool {
        let buffer = PlaintextBuffer(count: min(max(file.status.size, 1), ItemFormat.chunkSize))
        defer { withExtendedLifetime(buffer) {} }
        return try hasContent(id, unless: cancellation) { offset, count in
            UnsafeRawBufferPointer(
                buffer.prefix(try file.read(into: buffer.prefix(min(count, buffer.bytes.count)), at: offset)))
        }
    }

    /// Compares a held item with other content of the same size, byte for byte. A damaged item matches nothing.
    func hasContent(
        _ id: ItemID, unless cancellation: Cancellation,
        as other: (_ offset: Int, _ count: Int) throws -> UnsafeRawBufferPointer
    ) throws -> Bool {
        var isSame = true
        let isWhole = try survivesReading {
            let reader = try reader(of: id)
            for offset in stride(from: 0, to: reader.listing.size, by: ItemFormat.chunkSize) {
                try cancellation.check()
                let held = try reader.content(at: offset)
                isSame = held.hasSameBytes(as: try other(offset, held.count))
                if !isSame { return }
            }
        }
        return isWhole && isSame
    }
}

extension BlockingPerson {
    func noticeDuplicate(_ name: [UInt8]) {
        notice("duplicate", "\(readable(name)) is already in the safe, and was skipped.")
    }

    func noticeRenamed(_ name: [UInt8], to newName: [UInt8]) {
        notice("renamed", "The safe holds another \(readable(name)), so this one is kept as \(readable(newName)).")
    }
}
