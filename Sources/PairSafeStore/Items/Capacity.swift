import PairSafeCrypto

/// How far a machine may fill a safe.
package struct Capacity: Sendable {
    package enum Source: Sendable {
        case partner
        /// An old machine, or a backup.
        case ownCopy
    }

    package static let standard: Capacity = Capacity(items: Limits.items, entries: Limits.ledgerEntries)

    package let items: Int
    /// Items, records and removals together.
    let entries: Int

    package init(items: Int, entries: Int) {
        self.items = items
        self.entries = entries
    }

    /// Both may have filled the safe before hearing of each other, and refusing that would end every later opening.
    /// An own copy may hold all of that, and on top of it the drops and removals that are never refused.
    func accepted(from source: Source) -> Capacity {
        let times = source == .partner ? 2 : 3
        return Capacity(items: times * items, entries: times * entries)
    }

    /// A limit that has been passed still allows what does not add to its count.
    func check(_ index: ItemIndex, newItems: Int, newEntries: Int) throws(StoreError) {
        guard newItems <= 0 || index.itemCount + newItems <= items,
            newEntries <= 0 || index.rowCount + newEntries <= entries
        else { throw .limit(.items) }
    }
}
