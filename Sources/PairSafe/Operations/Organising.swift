import PairSafeBase
import PairSafeStore

/// Renaming, albums, rotation, dates and the trash.
struct Organising: SafeOperation {
    let session: SafeSession
    let call: CallContext

    func rename(_ changes: [(item: Item, name: [UInt8])]) throws -> [[UInt8]] {
        try arrange(changes.map(\.item)) { ids in
            for change in changes { try ItemName.check(change.name) }
            let names = try freeNames(for: zip(ids, changes).map { ($0, $1.name) })
            try itemSet.records.write(renamings(ids, to: names))
            for (change, name) in zip(changes, names) where name != change.name {
                person.noticeRenamed(change.name, to: name)
            }
            return names
        }
    }

    /// Takes the items out of one album and puts them in another, in one step for each. Returns how many changed.
    func file(_ items: [Item], into added: [UInt8]?, outOf removed: [UInt8]?) throws
        -> Int
    {
        if let added, !AlbumFilings.isName(added) {
            throw PairSafeError(
                .usage, "bad-name", "An album's name has 1 to 255 bytes and no \"/\", and is not \".\" or \"..\".")
        }
        return try arrange(items) {
            let drafts = try filings($0, into: added, outOf: removed)
            try itemSet.records.write(drafts)
            return drafts.count
        }
    }

    /// Moves those in the trash too, so that restoring one does not bring back an album that is gone.
    func move(album: [UInt8], into other: [UInt8]?) throws -> Int {
        try catchUp()
        let members = (try session.items([.filed]) + session.trashedItems().map(\.item)).filter {
            $0.albums.contains(album)
        }
        guard !members.isEmpty else { throw PairSafeError.noSuchAlbum(album) }
        return try file(members, into: other, outOf: album)
    }

    func rotate(_ items: [Item], byQuarterTurns turns: Int) throws {
        try arrange(items) { ids in
            let drafts = itemSet.catalog.look { catalog in
                ids.map { Draft(rotating: $0, to: catalog.edits.quarterTurns(of: $0) + turns % 4) }
            }
            try itemSet.records.write(drafts)
        }
    }

    func setDate(of items: [Item], to date: DateTaken?) throws {
        let payload = date.map { GivenDate($0, by: .person).payload } ?? []
        try arrange(items) { try itemSet.records.write($0.map { Draft(kind: .date, item: $0, payload: payload) }) }
    }

    func trash(_ items: [Item]) throws {
        try arrange(items) { ids in
            try itemSet.records.write(
                among(ids, inTrash: false).map { Draft(kind: .trash, item: $0, payload: ItemEdits.inTrash) })
        }
    }

    func restore(_ items: [Item]) throws {
        try arrange(items) { ids in
            let wanted = itemSet.catalog.currentlyNamed(among(ids, inTrash: true))
            let (ids, names) = (wanted.map(\.id), try freeNames(for: wanted))
            try itemSet.records.write(
                renamings(ids, to: names) + ids.map { Draft(kind: .trash, item: $0, payload: ItemEdits.outOfTrash) })
            for (old, name) in zip(wanted, names) where name != old.name { person.noticeRenamed(old.name, to: name) }
        }
    }

    /// Runs a change once every item has proved to be there, so that a refusal changes nothing.
    private func arrange<Value>(_ items: [Item], _ change: ([ItemID]) throws -> Value)
        throws
        -> Value
    {
        try catchUp()
        return try itemSet.whileArranging {
            let ids = items.map(\.itemID)
            let absent = itemSet.catalog.look { catalog in
                ids.firstIndex { catalog.listings[$0] == nil || catalog.replaced.contains($0) }
            }
            try keys.checkOpen()
            guard let item = absent.map({ items[$0] }) else {
                let result = try change(ids)
                try refuseRemoved(among: ids, of: items)
                return result
            }
            let name = readable(item.name)
            throw item.isDamaged
                ? PairSafeError(
                    .damaged, "damaged", "\(name) is damaged. Nothing was changed. Run \"verify --repair\".")
                : PairSafeError(.failed, .removed, "\(name) has been removed or edited. Nothing was changed.")
        }
    }

    /// The partner's removal can come while a change is being written, which then counts for nothing.
    private func refuseRemoved(among ids: [ItemID], of items: [Item]) throws {
        guard let lost = itemSet.look({ index in ids.firstIndex { index.standing(of: $0) == .removed } }) else {
            return
        }
        let rest = ids.count > 1 ? " Whatever is still there was changed." : ""
        throw PairSafeError(.failed, .removed, "\(partner) has just removed \(readable(items[lost].name)).\(rest)")
    }

    private func among(_ ids: [ItemID], inTrash: Bool) -> [ItemID] {
        var seen: Set<ItemID> = []
        return itemSet.catalog.look { catalog in
            ids.filter { (catalog.edits.trashed($0) != nil) == inTrash && seen.insert($0).inserted }
        }
    }

    private func renamings(_ ids: [ItemID], to names: [[UInt8]]) -> [Draft] {
        itemSet.catalog.look { catalog in
            zip(ids, names).filter { catalog.name(of: $0) != $1 }.map { Draft(kind: .name, item: $0, payload: $1) }
        }
    }

    /// The names that are wanted, each with a number if an item that stays, or an earlier one of these, has it.
    private func freeNames(for wanted: [Logbook.Named]) throws -> [[UInt8]] {
        let moving = Set(wanted.map(\.id))
        var taken: Set<[UInt8]> = []
        itemSet.catalog.look { catalog in
            for stem in Set(wanted.map { ItemName.stem($0.name) }) {
                taken.formUnion(catalog.family(of: stem).filter { !moving.contains($0.id) }.map(\.name))
            }
        }
        var numbering = Numbering(taken: taken)
        let names = wanted.map { numbering.take($0.name) }
        try names.forEach(ItemName.check)
        return names
    }

    private func filings(_ ids: [ItemID], into added: [UInt8]?, outOf removed: [UInt8]?) throws -> [Draft] {
        try itemSet.catalog.look { catalog in
            try Set(ids).sorted().compactMap { id in
                let own = catalog.edits.filings(of: id, by: itemSet.side)
                let theirs = catalog.edits.filings(of: id, by: itemSet.side.other)
                guard let next = own.filing(into: added, outOf: removed, with: theirs) else {
                    throw PairSafeError(
                        .failed, .limit, "The limit is \(AlbumFilings.mostAlbums) albums an item. Nothing was changed."
                    )
                }
                guard next.albums(with: theirs) != own.albums(with: theirs) else { return nil }
                return Draft(kind: .albums(by: itemSet.side), item: id, payload: next.payload)
            }
        }
    }
}
