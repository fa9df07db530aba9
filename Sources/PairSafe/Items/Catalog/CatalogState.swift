import PairSafeBase
import PairSafeStore

/// What the catalog knows: each item's listing, what records have changed, and which names are alike.
struct CatalogState {
    typealias Shown = (id: ItemID, name: [UInt8], listing: ItemMetadata)

    private(set) var listings: [ItemID: ItemMetadata] = [:]
    private(set) var edits: ItemEdits = ItemEdits()
    private(set) var damaged: Set<ItemID> = []
    private(set) var revision: Int = 0
    /// Items whose names are alike but for a number. Those in the trash take no name from the others.
    private var families: [[UInt8]: [ItemID]] = [:]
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

    func family(of name: [UInt8]) -> [Shown] { shown(families[ItemName.stem(name)] ?? []) }

    /// The items outside the trash whose own name is the same as this one's, and which so show with numbers.
    func namesakes(of id: ItemID) -> [Shown] {
        guard let name = name(of: id), let family = families[ItemName.stem(name)], family.count > 1, family.contains(id)
        else { return [] }
        let alike = shown(family).filter { self.name(of: $0.id) == name }
        return alike.count > 1 ? alike : []
    }

    func forEach(inTrash: Bool, _ take: (ItemID, [UInt8], ItemMetadata) -> Void) {
        let grouped = inTrash ? Array(trashedFamilies.values) : families.values.filter { $0.count > 1 }
        for family in grouped { for (id, name, listing) in shown(family) { take(id, name, listing) } }
        guard !inTrash else { return }
        // Reaching the others through their families would miss the cache three times for each.
        let taken = replaced.union(grouped.joined())
        for (id, listing) in listings where !taken.contains(id) && edits.trashed(id) == nil {
            take(id, edits.name(of: id) ?? listing.name, listing)
        }
    }

    mutating func reserve(_ count: Int) {
        listings.reserveCapacity(count)
        families.reserveCapacity(count)
    }

    mutating func insert(_ id: ItemID, _ listing: ItemMetadata?) {
        changeWithPredecessors(id) { catalog in
            var listing = listing
            if let name = listing?.name { listing?.name = ItemName.tamed(name) }
            catalog.listings[id] = listing
            if listing == nil { catalog.damaged.insert(id) } else { catalog.damaged.remove(id) }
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
            catalog.listings[id] = nil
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
        return named.isEmpty || listings[id] == nil ? [] : named
    }

    /// Keeps the item in the right family, whatever `body` does to its name.
    private mutating func change(_ id: ItemID, _ body: (inout CatalogState) -> Void) {
        guard !isWiped else { return }
        revision += 1
        changeFamily(of: id) { family in
            family?.removeAll { $0 == id }
            if family?.isEmpty == true { family = nil }
        }
        body(&self)
        if successors[id] != nil, let size = listings[id]?.size, size <= Limits.noteBytes {
            replaced.insert(id)
        } else if !replaced.isEmpty {
            replaced.remove(id)
        }
        changeFamily(of: id) { if $0 == nil { $0 = [id] } else { $0?.append(id) } }
    }

    private mutating func changeFamily(of id: ItemID, _ body: (inout [ItemID]?) -> Void) {
        guard let listing = listings[id], !replaced.contains(id) else { return }
        let stem = ItemName.stem(edits.name(of: id) ?? listing.name)
        if edits.trashed(id) == nil { body(&families[stem]) } else { body(&trashedFamilies[stem]) }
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
