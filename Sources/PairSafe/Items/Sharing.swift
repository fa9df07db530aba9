import PairSafeCrypto

/// What the partner is known to lack: of the items, and of the records that show in lists.
struct Sharing {
    private var items: [ItemID: Int] = [:]
    private var records: Set<ItemID> = []
    private var untaken: [ItemID] = []
    /// Until the first comparison has ended: what the partner has announced, which its older answers do not show.
    private var announced: Set<ItemID>? = []

    var isCompared: Bool { announced == nil }
    var itemCount: Int { items.count }

    func isLacked(_ id: ItemID) -> Bool { id.isRecord ? records.contains(id) : items[id] != nil }

    mutating func noteLacked(_ entries: [SetEntry]) {
        for entry in entries where !entry.isRemoval && announced?.contains(entry.id) != true {
            if !entry.id.isRecord {
                items[entry.id] = entry.size
                untaken.append(entry.id)
            } else if entry.id.isListedRecord {
                records.insert(entry.id)
            }
        }
    }

    /// The partner holds these, or one of the two has removed them.
    mutating func noteSettled(_ entries: [SetEntry]) {
        for entry in entries {
            items[entry.id] = nil
            records.remove(entry.id)
            if announced?.count ?? .max < Limits.ledgerEntries { announced?.insert(entry.id) }
        }
        if items.isEmpty { untaken = [] }
    }

    mutating func endComparison() { announced = nil }

    /// The items that have come to be lacked since the last call, and still are.
    mutating func takeOffered() -> [SetEntry] {
        defer { untaken = [] }
        return untaken.compactMap { id in items[id].map { SetEntry(id: id, size: $0) } }
    }
}
