import PairSafeBase

/// One removal by this machine's person. Nothing goes unless it still is where they saw it.
struct Removing: SafeOperation {
    let session: SafeSession
    let call: CallContext

    func remove(_ items: [Item]) throws {
        let unheard = try catchUp().unheard
        let chosen = items.compactMap { item in ItemID(hex: item.id).map { (id: $0, item: item) } }
        let damaged = itemSet.catalog.look { catalog in chosen.map(\.id).filter(catalog.damaged.contains) }
        // Their removal would take a real item along, so it must never be recorded.
        let foreign = Set(
            itemSet.look { index in damaged.filter(index.strays.contains) + index.havingTwins(damaged) })
        try refuseMendable(damaged.filter { !foreign.contains($0) })
        try itemSet.remove(announcing: true) {
            let real = chosen.filter { !foreign.contains($0.id) }
            if let changed = real.first(where: { unheard.contains($0.id.high) || hasChanged($0.id, since: $0.item) }) {
                throw PairSafeError(
                    .failed, "changed",
                    "\(partner) has just moved or changed \(readable(changed.item.name)). Nothing was removed. Look again."
                )
            }
            let ids = itemSet.catalog.look { Editions.withPredecessors(real.map(\.id), in: $0) }
            // A lock empties the catalog, and the checks above would then have passed for want of knowledge.
            try keys.checkOpen()
            return ids
        }
        try itemSet.giveUp(foreign.sorted())
    }

    /// Returns how many were still in the trash.
    func emptyTrash(of items: [Item]) throws -> Int {
        let unheard = try catchUp().unheard
        var count = 0
        try itemSet.remove(announcing: true) {
            // A trash record that is still on its way may be the one that restores its item.
            let changing = unheard.union(
                itemSet.look { $0.recordIDs(.noted) { $0.record?.kind == .trash } }.map(\.high))
            return itemSet.catalog.look { catalog in
                let ids = Set(items.compactMap { ItemID(hex: $0.id) }).filter {
                    catalog.edits.trashed($0) != nil && !changing.contains($0.high)
                }
                count = ids.count
                return Editions.withPredecessors(ids.sorted(), in: catalog)
            }
        }
        return count
    }

    private func hasChanged(_ id: ItemID, since item: Item) -> Bool {
        let renamer = itemSet.look { $0.heldRecord(.name, of: id)?.record?.writer }
        return itemSet.catalog.look { catalog in
            if catalog.replaced.contains(id) { return true }
            guard renamer == itemSet.side.other, let name = catalog.name(of: id) else { return false }
            return ItemName.stem(name) != ItemName.stem(item.name)
        }
    }

    /// Nobody has seen what a damaged file stands for, and its removal would take the partner's good copy.
    private func refuseMendable(_ damaged: [ItemID]) throws {
        guard !damaged.isEmpty else { return }
        let mending = try session.synchroniser.mend(damaged, during: call)
        if let obstacle = mending.obstacles.min(by: { $0.key < $1.key })?.value {
            throw PairSafeError(
                obstacle.kind, obstacle.code,
                "Nothing was removed: \(partner)'s machine may have a good copy, which could not be fetched. \(obstacle.message)"
            )
        }
        let mended = mending.mended.sorted()
        guard !mended.isEmpty else { return }
        let names = listed(itemSet.catalog.names(of: Array(mended.prefix(5))).map(readable), of: mended.count)
        throw PairSafeError(
            .failed, "mended",
            "\(partner)'s machine had a good copy, so the damage was mended: \(names). Nothing was removed.")
    }
}
