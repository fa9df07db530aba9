import PairSafeCrypto
import PairSafeStore

/// Keeps the sealed index of a large safe. A small one opens quickly enough without.
extension Contents {
    private static let fewestWorthIndexing: Int = 1000

    /// Fills the catalog: from the index where that knows an item, and otherwise from the item itself.
    func load() throws {
        let held = items.look { $0.ids(.held) }
        catalog.reserve(held.count)
        guard held.count >= Self.fewestWorthIndexing else {
            for id in held { try list(id) }
            return unindexed.withLock { $0 = held.count }
        }
        for (shard, ids) in Dictionary(grouping: held, by: ItemStore.shard).sorted(by: { $0.key < $1.key }) {
            let cached = Dictionary(items.listings(inShard: shard, key: try keys.indexKey())) { first, _ in first }
            var isStale = cached.count != ids.count
            for id in ids {
                if let listing = cached[id] { catalog.insert(id, listing) } else { try list(id) }
                isStale = isStale || cached[id] == nil
            }
            if isStale { try? items.store(catalog.listings(of: ids), inShard: shard, key: keys.indexKey()) }
        }
    }

    /// True once the safe has grown by an eighth, which keeps the work of rewriting the index linear.
    var isIndexDue: Bool { unindexed.withLock { $0 } >= max(Self.fewestWorthIndexing, items.look(\.itemCount) / 8) }

    func refreshIndex() {
        unindexed.withLock { $0 = 0 }
        for (shard, ids) in Dictionary(grouping: items.look { $0.ids(.held) }, by: ItemStore.shard) {
            // No removal may come between reading the names and writing them.
            changing.withLock { _ in try? items.store(catalog.listings(of: ids), inShard: shard, key: keys.indexKey()) }
        }
    }
}
