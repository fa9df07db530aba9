import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// The names of an open safe's items, in memory only. Only the `Cataloguer` changes them.
struct Catalog: Sendable {
    private let side: Side
    private let state: Monitor<CatalogState>

    init(side: Side, state: Monitor<CatalogState>) { (self.side, self.state) = (side, state) }

    var revision: Int { state.withLock { $0.revision } }

    var totals: (items: Int, bytes: Int) {
        look { state in
            let earlier = state.replaced.reduce(0) { $0 + (state.listings[$1]?.size ?? 0) }
            return (
                state.listings.count + state.damaged.count - state.replaced.count,
                state.listings.totalSize - earlier
            )
        }
    }

    func look<Value>(_ body: (CatalogState) throws -> Value) rethrows -> Value { try state.withLock { try body($0) } }

    func listings(of ids: [ItemID]) -> [(id: ItemID, listing: ItemMetadata)] {
        look { state in ids.compactMap { id in state.listings[id].map { (id, $0) } } }
    }

    /// What these records, which are held, say.
    func records(_ ids: [ItemID]) -> [ListedRecord] {
        look { state in
            ids.compactMap { id in
                guard let item = state.edits.item(of: id), let payload = state.edits.payload(inPlaceOf: id)
                else { return nil }
                return ListedRecord(id: id, item: item, payload: payload)
            }
        }
    }

    /// Under the names that they were added with, which no record changes.
    func named(_ ids: [ItemID]) -> [Logbook.Named] {
        look { state in ids.compactMap { id in state.firstName(of: id).map { (id, $0) } } }
    }

    func currentlyNamed(_ ids: [ItemID]) -> [Logbook.Named] {
        look { state in ids.compactMap { id in state.name(of: id).map { (id, $0) } } }
    }

    /// For a question or a notice. Both names show, so that renaming an item cannot pass it off as another.
    func described(_ ids: [ItemID]) -> [Logbook.Named] {
        look { state in
            ids.compactMap { id in
                guard let name = state.name(of: id), let first = state.firstName(of: id) else { return nil }
                return (id, name == first ? name : name + Array(" (added as ".utf8) + first + Array(")".utf8))
            }
        }
    }

    func names(of ids: [ItemID]) -> [[UInt8]] { described(ids).map(\.name) }

    /// The items outside the trash that go by `name`, and the name that one more would get.
    func namesakes(of name: [UInt8]) -> (items: [(id: ItemID, size: Int)], freeName: [UInt8]) {
        let family = look { $0.family(of: name) }
        guard !family.isEmpty else { return ([], name) }
        var numbering = Numbering(taken: Set(family.map(\.name)))
        let alike = family.filter { $0.name == name || ItemName.unnumbered($0.name[...]) == name[...] }
        return (alike.map { ($0.id, $0.listing.size) }, numbering.take(name))
    }

    func trashedItems(on date: Int64) -> [TrashedItem] {
        let items = items(withDamaged: false, expecting: 0) { $0.forEachInTrash($1) }
        let dueBefore = date - Int64(TrashedItem.daysKept) * 86_400
        return look { state in
            items.compactMap { item in
                state.edits.trashed(item.itemID).map {
                    TrashedItem(
                        item: item, firstName: state.firstName(of: item.itemID) ?? item.name, since: $0,
                        isDue: $0 <= dueBefore)
                }
            }
        }
    }

    func items() -> [Item] {
        items(withDamaged: true, expecting: look { $0.listings.count + $0.damaged.count }) {
            $0.forEach(at: $0.listings.places.ids.indices, $1)
        }
    }

    func items(_ queries: [ItemQuery]) -> [Item] {
        items(withDamaged: true, expecting: 0) {
            $0.forEach(at: Set(queries.flatMap(CatalogLookup(catalog: $0).places)).sorted(), $1)
        }
    }

    private func items(
        withDamaged: Bool, expecting count: Int, choose: (CatalogState, (CatalogState.Shown) -> Void) -> Void
    ) -> [Item] {
        var sorter = look { state in
            var sorter = NameSorter<Row>(expecting: count)
            for id in withDamaged ? state.damaged : [] {
                sorter.add(Row(id: id, isDamaged: true), named: CatalogState.damagedName(id))
            }
            let (hasAlbums, hasRotations) = (state.edits.hasAlbums, state.edits.hasRotations)
            let hasDates = state.edits.hasDates
            choose(state) { id, name, listing in
                let row = Row(
                    id: id, size: listing.size, modified: listing.modifiedSeconds, added: listing.added,
                    isMine: listing.adder == side, albums: hasAlbums ? state.edits.albums(of: id) : [],
                    quarterTurns: hasRotations ? state.edits.quarterTurns(of: id) : 0,
                    givenDate: hasDates ? state.edits.givenDate(of: id) : nil)
                sorter.add(row, named: name)
            }
            return sorter
        }
        return sorter.takeSorted { row, name in
            Item(
                id: row.id.hex, name: name, size: row.size, modified: row.modified, added: row.added,
                isMine: row.isMine, isDamaged: row.isDamaged, albums: row.albums, quarterTurns: row.quarterTurns,
                givenDate: row.givenDate)
        }
    }
}

/// An `Item` before its name and the text of its ID are allocated.
private struct Row {
    let id: ItemID
    var size: Int = 0
    var modified: Int64 = 0
    var added: Int64 = 0
    var isMine: Bool = false
    var isDamaged: Bool = false
    var albums: [[UInt8]] = []
    var quarterTurns: Int = 0
    var givenDate: GivenDate?
}
