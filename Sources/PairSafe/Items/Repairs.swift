import PairSafeBase
import PairSafeStore

/// The partner's copies that have been asked for to replace damaged ones.
final class Repairs {
    private(set) var wanted: Set<ItemID> = []
    private(set) var mended: [ItemID] = []
    private(set) var mendedItems: Int = 0
    private let set: ItemSet
    private let store: ItemStore

    init(of set: ItemSet, store: ItemStore) { (self.set, self.store) = (set, store) }

    func begin(_ ids: [ItemID]) { wanted.formUnion(ids) }
    func end(_ ids: [ItemID]) { wanted.subtract(ids) }

    /// Commits what has arrived. The damaged bytes stay until their replacement has authenticated in full; in a
    /// strict safe that would be reading, so there they stay until the item is removed.
    func commit(_ staged: [SetEntry]) throws -> [SetEntry] {
        let sound = try staged.filter { entry in
            guard wanted.contains(entry.id) else { return true }
            let isWhole = try survivesReading {
                guard !entry.id.isRecord else { return try set.records.authenticate(record: entry.id, isStaged: true) }
                let reader = try set.files.stagedReader(of: entry.id)
                if !set.keys.readsAreSeen { try reader.authenticate { _ in } }
            }
            if !isWhole { store.discardStaged(entry.id) }
            if isWhole && set.keys.readsAreSeen && !entry.id.isRecord {
                try store.setDamagedCopyAside(entry.id)
            }
            return isWhole
        }
        let kept = try set.commitArrivals(sound)
        mended += kept.map(\.id).filter(wanted.contains)
        mendedItems += kept.count { !$0.id.isRecord && wanted.contains($0.id) }
        return kept
    }
}

struct Mending {
    var mended: Set<ItemID> = []
    /// Why this machine could not take a copy, which may well be good.
    var obstacles: [ItemID: PairSafeError] = [:]
}
