import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// Keeps the sealed index of a large safe. A small one opens quickly enough without.
struct IndexKeeper: Sendable {
    private static let fewestWorthIndexing: Int = 1000

    private let items: ItemStore
    private let cataloguer: Cataloguer
    private let keys: EpochKeys
    /// How many items and records have come since the index was written.
    private let unindexed: Monitor<Int>
    private var catalog: Catalog { cataloguer.catalog }

    init(of items: ItemStore, cataloguer: Cataloguer, keys: EpochKeys, on scheduler: any Scheduler) {
        (self.items, self.cataloguer, self.keys, unindexed) = (items, cataloguer, keys, Monitor(0, on: scheduler))
    }

    func noteGrowth(by count: Int) { unindexed.withLock { $0 += count } }

    /// Fills the catalog: from the index where that knows an item or a record, and otherwise from its own file.
    /// Returns those that could not be read.
    func load() throws -> [ItemID] {
        let held = listedIDs
        var unread: [ItemID] = []
        func read(_ id: ItemID) throws { if try !cataloguer.list(id) { unread.append(id) } }
        cataloguer.change { [count = items.look(\.itemCount)] in $0.reserve(count) }
        guard held.count >= Self.fewestWorthIndexing else {
            try held.forEach(read)
            unindexed.withLock { $0 = held.count }
            return unread
        }
        for (shard, ids) in Dictionary(grouping: held, by: ItemStore.shard).sorted(by: { $0.key < $1.key }) {
            let cached = items.contents(ofShard: shard, key: try keys.indexKey())
            let listings = Dictionary(cached.listings) { first, _ in first }
            let records = Dictionary(cached.records.map { ($0.id, $0) }) { first, _ in first }
            var isStale = listings.count + records.count != ids.count
            for id in ids {
                if let listing = listings[id] {
                    cataloguer.change { $0.insert(id, listing) }
                } else if let record = records[id] {
                    cataloguer.list(record)
                } else {
                    try read(id)
                    isStale = true
                }
            }
            if isStale { store(ids, inShard: shard) }
        }
        return unread
    }

    /// True once the safe has grown by an eighth, which keeps the work of rewriting the index linear.
    var isDue: Bool { unindexed.withLock { $0 } >= max(Self.fewestWorthIndexing, items.look(\.itemCount) / 8) }

    func refresh(holding changing: Monitor<Void>) {
        unindexed.withLock { $0 = 0 }
        for (shard, ids) in Dictionary(grouping: listedIDs, by: ItemStore.shard) {
            // No removal may come between reading the names and writing them.
            changing.withLock { _ in store(ids, inShard: shard) }
        }
    }

    /// The records come first, so that each item is catalogued only once.
    private var listedIDs: [ItemID] {
        items.look { index in
            let held = index.ids(.held)
            return held.flatMap(index.listedRecords) + held
        }
    }

    private func store(_ ids: [ItemID], inShard shard: UInt8) {
        let records = items.look { index in ids.filter { $0.isRecord && index.standing(of: $0) == .held } }
        try? items.store(catalog.listings(of: ids), catalog.records(records), inShard: shard, key: keys.indexKey())
    }
}
