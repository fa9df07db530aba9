import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// A note is edited by adding a new item, with a record that names the old one. The old one stays in the set, unseen,
/// until both machines hold the new, so that neither is ever left without a version.
struct Editions {
    private let set: ItemSet
    private let own: Monitor<Set<ItemID>>

    init(of set: ItemSet, own: Monitor<Set<ItemID>>) { (self.set, self.own) = (set, own) }

    /// What the item is called now, if it is still there and outside the trash.
    func presentName(of id: ItemID) -> [UInt8]? {
        set.catalog.look { catalog in
            catalog.name(of: id).flatMap { catalog.family(of: $0).first { $0.id == id }?.name }
        }
    }

    /// The records that make `new` take the place of `old`, in its albums too. They are written before `new` is.
    func drafts(replacing old: ItemID, by new: ItemID) -> [Draft] {
        let (earlier, albums) = set.catalog.look {
            (Self.withPredecessors([old], in: $0), $0.edits.albums(of: old))
        }
        own.withLock { _ = $0.insert(new) }
        let edition = Draft(
            kind: .edition, item: new, payload: earlier.prefix(ItemEdits.mostPredecessors).flatMap(\.bytes))
        guard !albums.isEmpty else { return [edition] }
        return [
            edition, Draft(kind: .albums(by: set.side), item: new, payload: AlbumFilings(into: albums).payload),
        ]
    }

    /// Removing an item must not bring its earlier versions back into sight.
    static func withPredecessors(_ ids: [ItemID], in catalog: CatalogState) -> [ItemID] {
        guard !catalog.replaced.isEmpty else { return ids }
        return ids + ids.flatMap(catalog.edits.predecessors).filter(catalog.replaced.contains)
    }

    /// Removes the earlier versions that neither machine needs any more. Returns whether there were any.
    func retire() throws -> Bool {
        let due = set.catalog.look { catalog in
            catalog.replaced.sorted().compactMap { old -> (old: ItemID, editor: LogEntry.Actor)? in
                let shared = catalog.successors[old]?.sorted().first {
                    set.sharing.isCompared && !set.sharing.isLacked($0)
                }
                return shared.map { (old, editor(of: $0, in: catalog)) }
            }
        }
        for (old, editor) in due {
            try set.remove(announcing: true, by: editor) {
                set.catalog.look { $0.replaced.contains(old) ? [old] : [] }
            }
        }
        return !due.isEmpty
    }

    /// The partner can write an edition record for an item of ours, so only this opening's are known to be our person's.
    private func editor(of new: ItemID, in catalog: CatalogState) -> LogEntry.Actor {
        if own.withLock({ $0.contains(new) }) { return .you }
        return catalog.listings[new]?.adder == set.side ? .both : .partner
    }
}
