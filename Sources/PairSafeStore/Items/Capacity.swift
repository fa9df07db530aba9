import PairSafeCrypto

/// How far a machine may fill a safe.
package struct Capacity: Sendable {
    package static let standard: Capacity = Capacity(items: Limits.items, entries: Limits.ledgerEntries)

    package let items: Int
    /// Items, records and removals together.
    let entries: Int

    package init(items: Int, entries: Int) {
        self.items = items
        self.entries = entries
    }

    /// What a machine accepts from its partner. Both may have filled the safe before hearing of each other, and
    /// refusing that would end every later opening.
    var ofBothSides: Capacity { Capacity(items: 2 * items, entries: 2 * entries) }

    /// A limit that has been passed still allows what does not add to its count.
    func check(_ index: ItemIndex, newItems: Int, newEntries: Int) throws(StoreError) {
        guard newItems <= 0 || index.itemCount + newItems <= items,
            newEntries <= 0 || index.rowCount + newEntries <= entries
        else { throw .limit(.items) }
    }
}
