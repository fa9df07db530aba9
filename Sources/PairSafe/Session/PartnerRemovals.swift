import PairSafeBase

/// Carries out the partner's removals in an open safe, on the thread that reads the partner's messages.
final class PartnerRemovals {
    private let context: SessionContext
    private let permissions: Permissions
    private var items: ItemSet { context.items }
    /// A released program edits a note by announcing one small item, and then the removal of another.
    private var possibleEdition: ItemID?
    /// Such removals, which wait until their new version is here.
    private var postponed: [(old: ItemID, new: ItemID)] = []

    let doubtedRecords: DoubtedRecords

    init(_ context: SessionContext, permissions: Permissions) {
        (self.context, self.permissions, doubtedRecords) = (context, permissions, DoubtedRecords(of: context.items))
    }

    func noteAnnouncement(_ entries: [SetEntry]) {
        guard entries.contains(where: { !$0.isRemoval && !$0.id.isRecord }) else { return }
        let isNew = items.look { $0.standing(of: entries[0].id) } == nil
        if isNew { possibleEdition = entries.count == 1 && entries[0].couldBeNote ? entries[0].id : nil }
    }

    /// `isLive` is false for removals that a comparison found.
    func remove(_ ids: [ItemID], isLive: Bool) throws {
        let isWitnessed = isLive && items.sharing.isCompared
        if isWitnessed, ids.count == 1, let new = possibleEdition.take(), new != ids[0], isShownNote(ids[0]) {
            postponed.append((ids[0], new))
            return try finishPostponed()
        }
        try carryOut(isWitnessed ? ids : doubtedRecords.holdBack(among: ids), isWitnessed: isWitnessed)
        // Listing a removal twice says that the partner has seen the name, and wants the item gone.
        var seen: Set<ItemID> = []
        guard isLive, case let confirmed = ids.filter({ !seen.insert($0).inserted }), !confirmed.isEmpty else { return }
        try items.unseenRemovals.notePartnersConfirmation(of: confirmed, revived: permissions.yieldedRevivals)
    }

    func finishPostponed() throws {
        guard !postponed.isEmpty else { return }
        let due = items.look { index in postponed.filter { index.standing(of: $0.new) != .noted } }
        postponed.removeAll { waiting in due.contains { $0 == waiting } }
        for (old, new) in due {
            try carryOut([old], isWitnessed: true, isQuiet: items.partnerChanges.noteReplacement(of: old, by: new))
        }
    }

    private func isShownNote(_ id: ItemID) -> Bool {
        items.catalog.look { $0.listings[id]?.size ?? .max <= Limits.noteBytes && !$0.replaced.contains(id) }
    }

    private func carryOut(_ ids: [ItemID], isWitnessed: Bool, isQuiet: Bool = false) throws {
        var (names, held, withheld): ([[UInt8]], [ItemID], [ItemID]) = ([], [], [])
        try items.remove(announcing: false) {
            held = items.look { index in
                Set(ids).filter { !$0.isRecord && index.standing(of: $0) == .held }.sorted()
            }
            let shown = items.catalog.look { catalog in held.filter { !catalog.replaced.contains($0) } }
            // Removing a junk file takes its twin along, and nobody meant that.
            let twins = Set(
                Dictionary(grouping: Set(ids).filter { !$0.isRecord }, by: \.high).values.filter { $0.count > 1 }
                    .joined())
            names = items.catalog.names(of: shown)
            withheld = shown.filter { !isWitnessed || twins.contains($0) || hasUnsharedChange($0) }
            // Messages are still read after the lock, but nobody is told of them.
            if context.life.lockReason != nil { withheld = held }
            try items.unseenRemovals.keep(withheld)
            return ids
        }
        guard context.life.lockReason == nil else { return items.log.notePartnersLateRemoval(of: held) }
        if !names.isEmpty, !isQuiet {
            context.person.notice(
                .removed, "\(context.partner) removed \(listed(names.prefix(5).map(readable), of: names.count)).")
        }
        // Those of the first comparison are told together, at its end.
        if isWitnessed { try items.unseenRemovals.tell(of: withheld) }
    }

    /// True if the partner chose the item before they knew where our person had put it.
    private func hasUnsharedChange(_ id: ItemID) -> Bool {
        let records = items.look { $0.listedRecords(of: id) }
        return records.contains(where: items.sharing.isLacked)
            && items.catalog.look { $0.edits.trashed(id) == nil }
    }
}
