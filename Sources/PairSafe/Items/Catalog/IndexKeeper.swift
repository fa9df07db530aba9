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
        var unread: [ItemID] = []
        func read(_ id: ItemID) throws { if try !cataloguer.list(id) { unread.append(id) } }
        let (itemCount, records) = items.look { ($0.itemRows.count(.held), $0.listedRecords) }
        cataloguer.change { $0.reserve(itemCount + itemCount / 32) }
        guard itemCount + records.count >= Self.fewestWorthIndexing else {
            try (records + items.look { $0.ids(.held) }).forEach(read)
            unindexed.withLock { $0 = itemCount + records.count }
            return unread
        }
        var (cachedRecords, stale) = try loadListings()
        var uncached: [ItemID] = []
        if catalog.look(\.listings.count) < itemCount {
            let held = items.look { $0.itemRows.ids(.held) }
            uncached = catalog.look { catalog in held.filter { catalog.listings.place(of: $0) == nil } }.sorted()
        }
        for id in records {
            if let record = cachedRecords.removeValue(forKey: id) {
                cataloguer.list(record)
            } else {
                uncached.append(id)
            }
        }
        try uncached.forEach(read)
        stale.formUnion((uncached + cachedRecords.keys).map(ItemStore.shard))
        for (shard, ids) in listedIDs(inShards: stale) { store(ids, inShard: shard) }
        return unread
    }

    /// Catalogues the held items that the index knows. Returns its records, and the shards that name other items.
    private func loadListings() throws -> (records: [ItemID: ListedRecord], stale: Set<UInt8>) {
        var (records, stale): ([ItemID: ListedRecord], Set<UInt8>) = ([:], [])
        for shard in UInt8.min ... .max {
            let cached = items.contents(ofShard: shard, key: try keys.indexKey())
            let standings = items.look { $0.itemRows.standings(of: cached.listings.map { $0.id }) }
            let held = zip(cached.listings, standings).compactMap { $1 == .held ? $0 : nil }
            if held.count < cached.listings.count { stale.insert(shard) }
            cataloguer.change { $0.load(held) }
            for record in cached.records { records[record.id] = record }
        }
        return (records, stale)
    }

    /// True once the safe has grown by an eighth, which keeps the work of rewriting the index linear.
    var isDue: Bool { unindexed.withLock { $0 } >= max(Self.fewestWorthIndexing, items.look(\.itemCount) / 8) }

    func refresh(holding changing: Monitor<Void>) {
        unindexed.withLock { $0 = 0 }
        for (shard, ids) in listedIDs(inShards: Set(UInt8.min ... .max)) {
            // No removal may come between reading the names and writing them.
            changing.withLock { _ in store(ids, inShard: shard) }
        }
    }

    private func listedIDs(inShards shards: Set<UInt8>) -> [(shard: UInt8, ids: [ItemID])] {
        guard !shards.isEmpty else { return [] }
        let isWanted = (UInt8.min ... .max).map(shards.contains)
        var byShard = isWanted.map { _ in [ItemID]() }
        items.look { index in
            for id in index.itemRows.ids(.held, where: { isWanted[Int(ItemStore.shard(of: $0))] }) {
                byShard[Int(ItemStore.shard(of: id))] += [id] + index.listedRecords(of: id)
            }
        }
        return shards.sorted().map { ($0, byShard[Int($0)]) }
    }

    private func store(_ ids: [ItemID], inShard shard: UInt8) {
        let records = items.look { index in ids.filter { $0.isRecord && index.standing(of: $0) == .held } }
        try? items.store(catalog.listings(of: ids), catalog.records(records), inShard: shard, key: keys.indexKey())
    }
}
