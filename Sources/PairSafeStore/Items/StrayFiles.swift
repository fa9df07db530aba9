import PairSafeCrypto

/// Files among the items and records that the ledger does not vouch for. A crash leaves such files, but so can anyone
/// who reaches the disk, and a name alone can supersede a record or share an item's fate. So whatever could harm
/// another file stays out of the set until an opening has authenticated it.
package struct StrayFiles {
    private let items: ItemStore

    package init(of items: ItemStore) { self.items = items }

    package var ids: [ItemID] { items.look(\.strays).sorted() }

    /// Takes files that have authenticated into the set.
    package func adopt(_ ids: [ItemID]) throws {
        try items.change { try items.record(ids.compactMap(entry), as: .held, in: &$0) }
    }

    /// Takes items out of the set, and leaves their files.
    package func disown(_ ids: [ItemID]) throws {
        guard !ids.isEmpty else { return }
        try items.change { ledger in
            items.index.withLock { index in
                for id in ids { index.forget(id) }
                index.strays.formUnion(ids)
            }
            try items.rewrite(&ledger, as: items.look(\.lines))
        }
    }

    /// The size of its file; nil if that cannot be opened.
    package func size(of id: ItemID) -> Int? { try? items.disk.open(items.path(of: id), .read).size() }

    /// Notes the strays among files that the ledger does not list as held, and returns the others.
    func sortOut(_ unrecorded: [ItemID]) -> [SetEntry] {
        let places = Dictionary(grouping: unrecorded.filter(\.isRecord), by: { $0.record?.place })
        let harmless = items.look { index in
            let twins = Set(index.havingTwins(unrecorded.filter { index.standing(of: $0) == nil }))
            return unrecorded.filter { id in
                guard id.isRecord else { return !twins.contains(id) }
                // Without its ledger, a move or a backup must still carry the names. Every opening checks these kinds.
                return items.wasLedgerDamaged && id.isListedRecord
                    && places[id.record?.place]?.count == 1 && index.heldRecord(inPlaceOf: id) == nil
            }
        }.compactMap(entry)
        items.index.withLock { $0.strays = Set(unrecorded).subtracting(harmless.lazy.map(\.id)) }
        return harmless
    }

    private func entry(_ id: ItemID) -> SetEntry? {
        size(of: id).map { SetEntry(id: id, size: min($0, ByteReader.largestSize)) }
    }
}
