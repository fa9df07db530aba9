import PairSafeCrypto
import PairSafeStore

/// One of the person's calls that reads many items, with blocking steps. It counts as activity.
package struct BulkRead: SafeOperation {
    /// Most files of one size already differ this early.
    private static let glance: Int = 4_096

    let session: SafeSession
    let call: CallContext

    /// Throws once the call is cancelled, or the safe has locked.
    package func check() throws { try call.cancellation.check() }

    /// `handler` must not block.
    package func whenCancelled(_ handler: @escaping @Sendable () -> Void) { call.cancellation.whenCancelled(handler) }

    /// Shows progress. In a strict safe it gets the items' keys first, with at most one question to the partner.
    package func read(_ items: [Item], with body: (Item) throws -> Void) throws {
        let ids = items.map(\.itemID)
        var tally = Tally(.reading, on: meter, items: items.count, total: items.reduce(0) { $0 + $1.size })
        defer { tally.finish() }
        for (index, item) in items.enumerated() {
            try check()
            try files.prepareReading(ids, at: index, during: call)
            tally.advance(by: 0)
            try body(item)
            tally.advance(by: item.size)
        }
    }

    /// The sets of items whose content is the same, byte for byte. Empty and damaged items are in none.
    package func copies(among items: [Item]) throws -> [[Item]] {
        var sets = Dictionary(grouping: items.filter { $0.size > 0 }, by: \.size).values.filter { $0.count > 1 }
        for length in [Self.glance, .max] {
            var checksums: [String: Identifier<Checksum>] = [:]
            try read(sets.flatMap { $0 }) { checksums[$0.id] = try checksum(of: $0, length: length) }
            sets = sets.flatMap { set in
                Dictionary(grouping: set) { checksums[$0.id] }.filter { $0.key != nil && $0.value.count > 1 }.values
            }
        }
        // Checksums can be made to collide, so they only say what is worth comparing.
        return try sets.map { set in try [set[0]] + set.dropFirst().filter { try hasSameContent($0, as: set[0]) } }
            .filter { $0.count > 1 }
    }

    private func checksum(of item: Item, length: Int) throws -> Identifier<Checksum>? {
        let checksum = Checksum()
        let isWhole = try survivesRemoval(of: [item]) {
            let reader = try files.reader(of: item)
            for offset in stride(from: 0, to: min(length, item.size), by: ItemFormat.chunkSize) {
                try check()
                checksum.add(.init(rebasing: try reader.content(at: offset).prefix(length - offset)))
            }
        }
        return isWhole ? try ByteReader.parse(checksum.value[...]) { try $0.identifier() } : nil
    }

    private func hasSameContent(_ item: Item, as other: Item) throws -> Bool {
        var isSame = false
        _ = try survivesRemoval(of: [item, other]) {
            let reader = try files.reader(of: other)
            guard try files.reader(of: item).listing.size == reader.listing.size else { return }
            isSame = try files.hasContent(item.itemID, unless: call.cancellation, as: reader.content)
        }
        return isSame
    }

    /// False if one of the items is damaged, or was removed meanwhile.
    private func survivesRemoval(of items: [Item], _ read: () throws -> Void) throws -> Bool {
        do {
            return try survivesReading(read)
        } catch {
            let ids = items.compactMap { ItemID(hex: $0.id) }
            if itemSet.look({ index in ids.allSatisfy { index.standing(of: $0) == .held } }) {
                throw error
            }
            return false
        }
    }
}
