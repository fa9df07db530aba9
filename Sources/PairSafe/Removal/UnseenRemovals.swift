import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// Items that were removed without this machine's person seeing it, perhaps by a stolen copy of the partner's machine.
/// They are out of the set, and their ciphertext waits for two yeses or one no.
struct UnseenRemovals {
    private let visit: SafeSession
    private var contents: ItemSet { visit.contents }
    private var withheld: WithheldItems { WithheldItems(of: contents.items) }

    init(_ visit: SafeSession) { self.visit = visit }

    /// In the order of their names, which are unique among them.
    func items() throws -> [Item] {
        var numbering = Numbering()
        return try candidates(withheld.ids()).map { id, candidate in
            Item(
                id: id.hex, name: numbering.take(candidate?.name ?? CatalogState.damagedName(id)),
                size: candidate?.listing.size ?? 0,
                modified: candidate?.listing.modifiedSeconds ?? 0, added: candidate?.listing.added ?? 0,
                isMine: candidate?.listing.adder == contents.side, isDamaged: candidate == nil,
                albums: candidate?.albums ?? [])
        }.sorted { $0.name.precedes($1.name) }
    }

    /// Once an opening knows the partner's changes. A note's earlier version needs nobody's answer.
    func review() throws {
        let ids = try withheld.ids()
        let edited = Set(contents.catalog.look { catalog in ids.filter { catalog.successors[$0] != nil } })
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
        visit.person.notice(
            "removed-unseen",
            "Removed out of your sight, and still on this disk: \(try names(of: ids)). \"restore --removed\" brings \(them) back, and \"rm --removed\" deletes \(them)."
        )
    }

    func bringBack(_ items: [Item], during call: CallContext) throws -> AddReport {
        let all = try candidates(chosen(items))
        var report = AddReport()
        for (id, candidate) in all where candidate == nil {
            report.skipped += 1
            visit.person.noticeSkipped(CatalogState.damagedName(id), "its file is damaged")
        }
        let sorted = all.compactMap(\.candidate).sorted { $0.name.precedes($1.name) }
        try Revival(visit: visit, call: call, open: withheld.open).add(sorted, report: &report)
        return report
    }

    /// Returns how many of these were still kept.
    func delete(_ items: [Item]) throws -> Int {
        let ids = try chosen(items)
        try confirm(ids)
        return ids.count
    }

    /// Deletes what is kept of removed items, here and at the partner's.
    func confirm(_ ids: [ItemID]) throws {
        try withheld.discard(ids)
        contents.announce(ids.flatMap { [SetEntry(removing: $0), SetEntry(removing: $0)] })
    }

    func notePartnersConfirmation(of ids: [ItemID]) throws {
        guard !ids.isEmpty, case let kept = try Set(withheld.ids()).intersection(ids).sorted(), !kept.isEmpty else {
            return
        }
        try visit.keys.checkOpen()
        let revived = visit.state.withLock { $0.consent.yieldedRevivals }
        let lost = kept.filter { !revived.contains($0) }
        if !lost.isEmpty {
            visit.person.notice("removed", "\(visit.partner) confirmed the removal of \(try names(of: lost)).")
        }
        try withheld.discard(kept)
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
    private func candidates(_ ids: [ItemID]) throws -> [(id: ItemID, candidate: Revival.Candidate?)] {
        guard !ids.isEmpty else { return [] }
        let records = try withheld.recordIDs()
        return try ids.map { id in
            do {
                var candidate: Revival.Candidate?
                _ = try survivesReading {
                    let reader = try ItemReader(id, file: withheld.open(id), keys: visit.keys)
                    candidate = Revival.Candidate(
                        id, reader, arrangedAs: try edits(of: id, from: records[id.high] ?? []))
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
                    ListedRecord(id: recordID, item: id, payload: try record.payload(keys: visit.keys)), arrived: 0)
            }
        }
        return edits
    }
}
