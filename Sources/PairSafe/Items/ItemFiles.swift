import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Reads the files of an open safe, and stages new ones. Nothing here changes the set.
struct ItemFiles {
    private let store: ItemStore
    private let keys: any KeySource

    init(_ store: ItemStore, keys: any KeySource) { (self.store, self.keys) = (store, keys) }

    func makeWriter() -> ItemWriter { ItemWriter(store: store, keys: keys) }
    func discardStaged(_ id: ItemID) { store.discardStaged(id) }
    func stagedReader(of id: ItemID) throws -> ItemReader { try ItemReader(id, file: store.openStaged(id), keys: keys) }
    func reader(of id: ItemID) throws -> ItemReader { try ItemReader(id, file: store.open(id), keys: keys) }
    func refusalMessage(for id: ItemID) -> String? { store.refusalMessage(for: id) }
    func thumbnail(of item: Item) throws -> [UInt8]? { try store.thumbnail(of: reader(of: item)) }
    func storeThumbnail(_ bytes: [UInt8], of item: Item) throws {
        try store.storeThumbnail(bytes, of: reader(of: item))
    }
    func checkRoom(for files: [AddingPlans.File]) throws { try store.checkRoom(for: files) }

    func checkCount(adding items: Int, replacing: Int = 0, records: Int = 0) throws {
        try store.checkCount(adding: items, replacing: replacing, records: records)
    }

    func reader(of item: Item) throws -> ItemReader {
        guard store.look({ $0.standing(of: item.itemID) }) != .removed else {
            throw PairSafeError(.failed, .removed, "\(readable(item.name)) has been removed.")
        }
        return try reader(of: item.itemID)
    }

    func checkChecksum(of id: ItemID, pastCache: Bool = false, progress: (Int) throws -> Void) throws {
        if pastCache, case let file = try store.open(id) { file.uncache(0..<(try file.size())) }
        try store.checkChecksum(of: id, progress: progress)
    }

    /// Gets the keys of the first few thousand of `ids`. If the partner must be asked, one yes covers them all.
    func prepareReading(_ ids: ArraySlice<ItemID>, during call: CallContext) throws {
        let lacking = try keys.lacking(among: ids)
        let reads = try lacking.prefix(PartRequest.mostParts).compactMap { id -> PartRequest.Read? in
            var epoch: UInt32? = keys.epochs.current == 0 ? 0 : nil
            if epoch == nil { _ = try survivesReading { epoch = try reader(of: id).epoch } }
            return epoch.map { PartRequest.Read(id: id, epoch: $0) }
        }
        try keys.fetch(reads, batch: lacking.count, during: call)
    }

    /// For a caller that works through `ids` in order, and has come to the one at `index`.
    func prepareReading(_ ids: [ItemID], at index: Int, during call: CallContext) throws {
        if index.isMultiple(of: PartRequest.mostParts) { try prepareReading(ids[index...], during: call) }
    }

    /// Compares a held item with other content of the same size, byte for byte. A damaged item matches nothing.
    func hasContent(
        _ id: ItemID, unless cancellation: Cancellation, as other: (_ offset: Int) throws -> UnsafeRawBufferPointer
    ) throws -> Bool {
        var isSame = true
        let isWhole = try survivesReading {
            let reader = try reader(of: id)
            for offset in stride(from: 0, to: reader.listing.size, by: ItemFormat.chunkSize) {
                try cancellation.check()
                isSame = try reader.content(at: offset).hasSameBytes(as: other(offset))
                if !isSame { return }
            }
        }
        return isWhole && isSame
    }
}
