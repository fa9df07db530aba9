import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// The names of an open safe's items, in memory only.
final class Catalog: Sendable {
    private let side: Role
    private let state: Monitor<Shelves>

    init(side: Role, on scheduler: any Scheduler) {
        self.side = side
        state = Monitor(Shelves(), on: scheduler)
    }

    var revision: Int { state.withLock { $0.revision } }

    var totals: (items: Int, bytes: Int) {
        state.withLock { ($0.listings.count + $0.damaged.count, $0.listings.values.reduce(0) { $0 + $1.size }) }
    }

    func look<Value>(_ body: (Shelves) throws -> Value) rethrows -> Value { try state.withLock { try body($0) } }

    /// A nil listing is one that could not be read.
    func insert(_ id: ItemID, _ listing: Listing?) { state.withLock { $0.insert(id, listing) } }

    func insert(_ record: ListedRecord, arrived: Int64) { state.withLock { $0.insert(record, arrived: arrived) } }

    func forget(records ids: [ItemID]) { state.withLock { state in for id in ids { state.forget(record: id) } } }

    func reserve(_ count: Int) { state.withLock { $0.reserve(count) } }

    func listings(of ids: [ItemID]) -> [(id: ItemID, listing: Listing)] {
        look { state in ids.compactMap { id in state.listings[id].map { (id, $0) } } }
    }

    /// What these records, which are held, say.
    func records(_ ids: [ItemID]) -> [ListedRecord] {
        look { state in
            ids.compactMap { id in
                guard let item = state.arrangement.item(of: id), let payload = state.arrangement.payload(inPlaceOf: id)
                else { return nil }
                return ListedRecord(id: id, item: item, payload: payload)
            }
        }
    }

    func remove(_ ids: [ItemID]) { state.withLock { state in for id in ids { state.remove(id) } } }

    func wipe() { state.withLock { $0.wipe() } }

    /// Under the names that they were added with, which no record changes.
    func named(_ ids: [ItemID]) -> [Logbook.Named] {
        look { state in ids.compactMap { id in state.firstName(of: id).map { (id, $0) } } }
    }

    func currentlyNamed(_ ids: [ItemID]) -> [Logbook.Named] {
        look { state in ids.compactMap { id in state.name(of: id).map { (id, $0) } } }
    }

    /// For a question or a notice. Both names show, so that renaming an item cannot pass it off as another.
    func names(of ids: [ItemID]) -> [[UInt8]] {
        look { state in
            ids.compactMap { id in
                guard let name = state.name(of: id), let first = state.firstName(of: id) else { return nil }
                return name == first ? name : name + Array(" (added as ".utf8) + first + Array(")".utf8)
            }
        }
    }

    /// The items outside the trash that go by `name`, and the name that one more would get.
    func namesakes(of name: [UInt8]) -> (items: [(id: ItemID, size: Int)], freeName: [UInt8]) {
        let family = look { $0.family(of: name) }
        guard !family.isEmpty else { return ([], name) }
        var numbering = Numbering(taken: Set(family.map(\.name)))
        let alike = family.filter { $0.name == name || ItemName.unnumbered($0.name[...]) == name[...] }
        return (alike.map { ($0.id, $0.listing.size) }, numbering.take(name))
    }

    func items(inTrash: Bool = false) -> [Item] {
        let items = look { state in
            var items: [Item] = (inTrash ? [] : state.damaged).map {
                Item(
                    id: $0.hex, name: Shelves.damagedName($0), size: 0, modified: 0, added: 0, isMine: false,
                    isDamaged: true)
            }
            if !inTrash { items.reserveCapacity(items.count + state.listings.count) }
            let hasAlbums = state.arrangement.hasAlbums
            state.forEach(inTrash: inTrash) { id, name, listing in
                items.append(
                    Item(
                        id: id.hex, name: name, size: listing.size, modified: listing.modifiedSeconds,
                        added: listing.added, isMine: listing.adder == side, isDamaged: false,
                        albums: hasAlbums ? state.arrangement.albums(of: id) : []))
            }
            return items
        }
        return items.sorted(byBytes: \.name)
    }
}
