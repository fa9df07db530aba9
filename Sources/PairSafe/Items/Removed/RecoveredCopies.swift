import PairSafeBase
import PairSafeStore

/// A backup's copies of items that have been removed since, which `restore --removed` has put aside.
struct RecoveredCopies {
    private let store: ItemStore
    private let keys: any KeySource

    init(in store: ItemStore, keys: any KeySource) { (self.store, self.keys) = (store, keys) }

    var areWaiting: Bool { get throws { try store.hasRecovered() } }

    func reader(of id: ItemID) throws -> ItemReader { try ItemReader(id, file: store.openRecovered(id), keys: keys) }
    func discard(_ id: ItemID) throws { try store.discardRecovered(id) }
    func discardAll() throws { try store.discardAllRecovered() }

    /// Those that are whole, in the order of their names.
    func copies() throws -> [KeptCopy] {
        var copies: [KeptCopy] = []
        for id in try store.recoveredIDs() where store.look({ $0.standing(of: id) }) == .removed {
            _ = try survivesReading { copies.append(KeptCopy(id, try reader(of: id))) }
        }
        return copies.sorted { $0.listing.name.precedes($1.listing.name) }
    }
}
