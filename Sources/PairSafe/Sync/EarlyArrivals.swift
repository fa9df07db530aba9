import PairSafeBase
import PairSafeStore

/// Stages items that the partner is still adding. They count for nothing until the partner announces them, so
/// whatever goes wrong here only means that more is fetched then.
struct EarlyArrivals {
    private static let mostUnclaimed: Int = 8192

    private let items: ItemStore
    private var current: (entry: SetEntry, file: IncomingItem)?
    /// The size of each whole one; nil for one that broke off.
    private var unclaimed: [ItemID: Int?] = [:]

    init(items: ItemStore) { self.items = items }

    mutating func receive(_ bytes: ArraySlice<UInt8>, at offset: Int, of entry: SetEntry) {
        if offset == 0 { start(entry) }
        guard case (entry, var file)? = current.take(), file.position == offset,
            offset + bytes.count <= entry.size,
            // In a strict safe the partner can begin under an ID that we go on to use.
            items.look({ $0.standing(of: entry.id) }) == nil, (try? file.append(bytes)) != nil
        else { return }
        if file.isWhole { unclaimed[entry.id] = entry.size } else { current = (entry, file) }
    }

    /// Whether the announced item is staged whole; nil if none of it is.
    mutating func claim(_ entry: SetEntry) -> Bool? {
        if current?.entry.id == entry.id { current = nil }
        return unclaimed.removeValue(forKey: entry.id).map { $0 == entry.size }
    }

    mutating func discardUnclaimed() {
        for id in unclaimed.keys.sorted() where items.look({ $0.standing(of: id) }) == nil { items.discardStaged(id) }
        (current, unclaimed) = (nil, [:])
    }

    private mutating func start(_ entry: SetEntry) {
        current = nil
        guard unclaimed.count < Self.mostUnclaimed, items.look({ $0.standing(of: entry.id) }) == nil,
            let file = try? IncomingItem(entry, resumingAt: 0, in: items)
        else { return }
        unclaimed[entry.id] = .some(nil)
        current = (entry, file)
    }
}
