import PairSafeBase
import PairSafeStore

/// What the catalog knows: each item's listing, what records have changed, and which names are alike.
struct CatalogState {
    typealias Shown = (id: ItemID, name: [UInt8], listing: ItemMetadata)

    private(set) var listings: ListingTable = ListingTable()
    private(set) var edits: ItemEdits = ItemEdits()
    private(set) var damaged: Set<ItemID> = []
    private(set) var revision: Int = 0
    /// Of the items that show in lists. Those whose names are alike but for a number are a family.
    private(set) var names: NameIndex = NameIndex()
    /// Items in the trash take no name from the others.
    private var trashedFamilies: [[UInt8]: [ItemID]] = [:]
    /// Earlier versions of notes that are still here. They show nowhere, and go once both machines hold the new one.
    private(set) var replaced: Set<ItemID> = []
    /// The editions that name each earlier version, whether or not that is still here. A damaged one does not count.
    private(set) var successors: [ItemID: Set<ItemID>] = [:]
    private var isWiped: Bool = false

    static func damagedName(_ id: ItemID) -> [UInt8] { Array("damaged/\(id.hex)".utf8) }

    func firstName(of id: ItemID) -> [UInt8]? { damaged.contains(id) ? Self.damagedName(id) : listings[id]?.name }

    func name(of id: ItemID) -> [UInt8]? {
        listings[id].map { edits.name(of: id) ?? $0.name } ?? firstName(of: id)
    }

    func family(of name: [UInt8]) -> [Shown] {
        let (stem, ids) = (ItemName.stem(name), names.places(named: name).map { listings.places.ids[$0] })
        return shown(ids.filter { self.name(of: $0).map(ItemName.stem) == stem })
    }

    /// The items outside the trash whose own name is the same as this one's, and which so show with numbers.
    func namesakes(of id: ItemID) -> [Shown] {
        guard let place = listings.place(of: id), names.contains(place), names.mayHaveNamesakes(place),
            let name = name(of: id)
        else { return [] }
        let alike = family(of: name).filter { self.name(of: $0.id) == name }
        return alike.count > 1 ? alike : []
    }

    func forEachInTrash(_ take: (Shown) -> Void) {
        for family in trashedFamilies.values { shown(family).forEach(take) }
    }

    /// Passes those at these places that show in lists, with their families. No place may be given twice.
    func forEach(at places: some Sequence<Int>, _ take: (Shown) -> Void) {
        var taken: Set<ItemID> = []
        for place in places where names.contains(place) {
            guard case let id = listings.places.ids[place], let listing = listings.listing(at: place) else { continue }
            let name = edits.name(of: id) ?? listing.name
            if !names.mayHaveNamesakes(place) {
                take((id, name, listing))
            } else if !taken.contains(id) {
                for member in family(of: name) where taken.insert(member.id).inserted { take(member) }
            }
        }
    }

    mutating func reserve(_ count: Int) {
        listings.reserve(count)
        names.reserve(count)
    }

    /// Like `insert` for each, and much faster for as long as no record has come.
    mutating func load(_ batch: [(id: ItemID, listing: ItemMetadata)]) {
        var named: [(place: Int, name: [UInt8])] = []
        var others: [(id: ItemID, listing: ItemMetadata)] = []
        let isPlain = !isWiped && edits.isEmpty && damaged.isEmpty
        // Searching for all at once makes each search below quick.
        _ = listings.places.places(of: batch.map { $0.id })
        for (id, var listing) in batch {
            guard isPlain, listings.places.place(of: id) == nil else {
                others.append((id, listing))
                continue
            }
            listing.name = ItemName.tamed(listing.name)
            named.append((listings.set(id, listing), listing.name))
        }
        names.insert(named)
        revision += named.count
        for (id, listing) in others { insert(id, listing) }
    }

    mutating func insert(_ id: ItemID, _ listing: ItemMetadata?) {
        changeWithPredecessors(id) { catalog in
            guard var listing else {
                catalog.listings.remove(id)
                catalog.damaged.insert(id)
                return
            }
            listing.name = ItemName.tamed(listing.name)
            catalog.listings.set(id, listing)
            catalog.damaged.remove(id)
        }
    }

    mutating func insert(_ record: ListedRecord, arrived: Int64) {
        forget(record: record.id)
        changeWithPredecessors(record.item) { $0.edits.insert(record, arrived: arrived) }
    }

    mutating func forget(record id: ItemID) {
        guard let item = edits.item(of: id) else { return }
        changeWithPredecessors(item) { $0.edits.forget(record: id) }
    }

    /// Leaves the records, which may be those of a twin.
    mutating func forget(item id: ItemID) {
        changeWithPredecessors(id) { catalog in
            catalog.damaged.remove(id)
            catalog.listings.remove(id)
        }
    }

    mutating func remove(_ id: ItemID) {
        forget(item: id)
        for kind in RecordKind.listed { forget(record: ItemID(recordOf: id.high, kind: kind, rank: 0)) }
    }

    mutating func wipe() {
        let next = revision + 1
        self = CatalogState()
        (revision, isWiped) = (next, true)
    }

    /// Hides or shows the item's earlier versions, whatever `body` does to its listing or its edition record.
    private mutating func changeWithPredecessors(_ id: ItemID, _ body: (inout CatalogState) -> Void) {
        let before = predecessors(of: id)
        change(id, body)
        let after = predecessors(of: id)
        guard before != after else { return }
        for earlier in before {
            change(earlier) { catalog in
                catalog.successors[earlier]?.remove(id)
                if catalog.successors[earlier]?.isEmpty == true { catalog.successors[earlier] = nil }
            }
        }
        for earlier in after { change(earlier) { $0.successors[earlier, default: []].insert(id) } }
    }

    private func predecessors(of id: ItemID) -> [ItemID] {
        let named = edits.predecessors(of: id)
        return named.isEmpty || listings.place(of: id) == nil ? [] : named
    }

    /// Keeps the item in the right family, whatever `body` does to its name.
    private mutating func change(_ id: ItemID, _ body: (inout CatalogState) -> Void) {
        guard !isWiped else { return }
        revision += 1
        leaveFamily(id)
        body(&self)
        if successors[id] != nil, let size = listings[id]?.size, size <= Limits.noteBytes {
            replaced.insert(id)
        } else if !replaced.isEmpty {
            replaced.remove(id)
        }
        joinFamily(id)
    }

    private mutating func leaveFamily(_ id: ItemID) {
        guard let place = listings.place(of: id), !replaced.contains(id), let name = name(of: id) else { return }
        if names.contains(place) { return names.remove(place, named: name) }
        let stem = ItemName.stem(name)
        trashedFamilies[stem]?.removeAll { $0 == id }
        if trashedFamilies[stem]?.isEmpty == true { trashedFamilies[stem] = nil }
    }

    private mutating func joinFamily(_ id: ItemID) {
        guard let place = listings.place(of: id), !replaced.contains(id), let name = name(of: id) else { return }
        guard edits.trashed(id) != nil else { return names.insert(place, named: name) }
        trashedFamilies[ItemName.stem(name), default: []].append(id)
    }

    /// Two people can add the same name at once. The later then shows with a number, alike on both machines.
    private func shown(_ family: [ItemID]) -> [Shown] {
        let members: [Shown] = family.compactMap { id in
            listings[id].map { (id, edits.name(of: id) ?? $0.name, $0) }
        }
        guard members.count > 1 else { return members }
        var (numbering, seen) = (Numbering(taken: Set(members.map(\.name))), Set<[UInt8]>())
        return members.sorted { ($0.listing.added, $0.id) < ($1.listing.added, $1.id) }.map { id, name, listing in
            (id, seen.insert(name).inserted ? name : numbering.take(name), listing)
        }
    }
}
