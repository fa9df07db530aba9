import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// Items that were removed without this machine's person seeing it, perhaps by a stolen copy of the partner's machine.
/// They are out of the set, and their ciphertext waits for two yeses or one no.
struct UnseenRemovals {
    private let set: ItemSet
    private let withheld: WithheldItems

    init(of set: ItemSet, withheld: WithheldItems) { (self.set, self.withheld) = (set, withheld) }

    func keep(_ ids: [ItemID]) throws { try withheld.keep(ids) }
    func reader(of id: ItemID) throws -> ItemReader { try ItemReader(id, file: withheld.open(id), keys: set.keys) }

    /// Those of these items that are still kept; nil for one that is damaged.
    func copies(of items: [Item]) throws -> [(id: ItemID, candidate: KeptCopy?)] { try candidates(chosen(items)) }

    /// In the order of their names, which are unique among them.
    func items() throws -> [Item] {
        var numbering = Numbering()
        return try candidates(withheld.ids()).map { id, candidate in
            Item(
                id: id.hex, name: numbering.take(candidate?.name ?? CatalogState.damagedName(id)),
                size: candidate?.listing.size ?? 0,
                modified: candidate?.listing.modifiedSeconds ?? 0, added: candidate?.listing.added ?? 0,
                isMine: candidate?.listing.adder == set.side, isDamaged: candidate == nil,
                albums: candidate?.albums ?? [])
        }.sorted { $0.name.precedes($1.name) }
    }

    /// Once an opening knows the partner's changes. A note's earlier version needs nobody's answer.
    func review() throws {
        let ids = try withheld.ids()
        let edited = Set(set.catalog.look { catalog in ids.filter { catalog.successors[$0] != nil } })
        let notes = try candidates(edited.sorted()).filter { $1?.listing.size ?? .max <= Limits.noteBytes }.map(\.id)
        try withheld.discard(notes)
        try tell(of: ids.filter { !notes.contains($0) })
    }

    func tell(of kept: [ItemID]) throws {
        let junk = try junkTwins(among: kept)
        if !junk.isEmpty { try withheld.discard(Array(junk)) }
        let ids = kept.filter { !junk.contains($0) }
        guard !ids.isEmpty else { return }
        let them = ids.count == 1 ? "it" : "them"
        set.person.notice(
            .removedUnseen,
            "Removed out of your sight, and still on this disk: \(try names(of: ids)). \"restore --removed\" brings \(them) back, and \"rm --removed\" deletes \(them)."
        )
    }

    /// Returns how many of these were still kept.
    func delete(_ items: [Item]) throws -> Int {
        let ids = try chosen(items)
        noteDiscarding(ids, by: .you)
        try confirm(ids)
        return ids.count
    }

    /// Deletes what is kept of removed items, here and at the partner's.
    func confirm(_ ids: [ItemID]) throws {
        try withheld.discard(ids)
        set.announce(ids.flatMap { [SetEntry(removing: $0), SetEntry(removing: $0)] })
    }

    /// `revived` are those that the partner has brought back, and so are no loss.
    func notePartnersConfirmation(of ids: [ItemID], revived: Set<ItemID>) throws {
        guard case let kept = try Set(withheld.ids()).intersection(ids).sorted(), !kept.isEmpty else {
            return
        }
        try set.keys.checkOpen()
        let lost = kept.filter { !revived.contains($0) }
        if !lost.isEmpty {
            set.person.notice(.removed, "\(set.partner) confirmed the removal of \(try names(of: lost)).")
        }
        noteDiscarding(lost, by: .partner)
        try withheld.discard(kept)
    }

    private func noteDiscarding(_ ids: [ItemID], by actor: LogEntry.Actor) {
        set.log.note(.discarded, by: actor, ((try? candidates(ids)) ?? []).map { ($0.id, $0.candidate?.name ?? []) })
    }

    /// Files that do not authenticate, and whose IDs begin like that of one that does. Nobody can want them back.
    private func junkTwins(among ids: [ItemID]) throws -> Set<ItemID> {
        let families = try Dictionary(grouping: ids, by: \.high).values.filter { $0.count > 1 }.map(candidates)
        return Set(families.filter { $0.contains { $1 != nil } }.joined().filter { $1 == nil }.map(\.id))
    }

    private func chosen(_ items: [Item]) throws -> [ItemID] {
        try Set(withheld.ids()).intersection(items.compactMap { ItemID(hex: $0.id) }).sorted()
    }

    private func names(of ids: [ItemID]) throws -> String {
        let first = try candidates(Array(ids.prefix(5))).map { readable($1?.name ?? CatalogState.damagedName($0)) }
        return listed(first.sorted(), of: ids.count)
    }

    /// Nil for one that is damaged, or gone by now.
    private func candidates(_ ids: [ItemID]) throws -> [(id: ItemID, candidate: KeptCopy?)] {
        guard !ids.isEmpty else { return [] }
        let records = try withheld.recordIDs()
        return try ids.map { id in
            do {
                var candidate: KeptCopy?
                _ = try survivesReading {
                    candidate = KeptCopy(
                        id, try reader(of: id), arrangedAs: try edits(of: id, from: records[id.high] ?? []))
                }
                return (id, candidate)
            } catch let error as SystemError where error.isMissing {
                return (id, nil)
            }
        }
    }

    private func edits(of id: ItemID, from records: [ItemID]) throws -> ItemEdits {
        var edits = ItemEdits()
        for recordID in records {
            _ = try survivesReading {
                let record = try withheld.record(recordID)
                guard record.item == id, !recordID.isDerivedRecord else { return }
                edits.insert(
                    ListedRecord(id: recordID, item: id, payload: try record.payload(keys: set.keys)), arrived: 0)
            }
        }
        return edits
    }
}
