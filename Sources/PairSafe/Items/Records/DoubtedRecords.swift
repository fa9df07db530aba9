import PairSafeBase

/// Removals of names, albums and the like that nobody saw. No program removes such a record while its item lives, but
/// a stolen copy can leave that removal with a released partner. So what the record says is written again.
final class DoubtedRecords {
    private let set: ItemSet
    private var waiting: Set<ItemID> = []

    init(of set: ItemSet) { self.set = set }

    /// Returns the removals that can be carried out at once.
    func holdBack(among ids: [ItemID]) -> [ItemID] {
        let doubted = set.look { index in
            Set(
                ids.filter {
                    $0.isListedRecord && $0.record?.counter != .max
                        && index.standing(of: $0) == .held
                })
        }
        waiting.formUnion(doubted)
        return ids.filter { !doubted.contains($0) }
    }

    /// Call once the partner's newer records are here, since those must win. Returns whether the set has changed.
    func settle() throws -> Bool {
        guard !waiting.isEmpty else { return false }
        let ids = waiting.sorted()
        waiting = []
        let records = set.catalog.records(
            set.look { index in ids.filter { index.standing(of: $0) == .held } })
        do {
            try set.keys.checkOpen()
            try set.records.write(
                records.compactMap { old in
                    old.id.record.map { Draft(kind: $0.kind, item: old.item, payload: old.payload) }
                })
        } catch {
            // The records stay, and the next opening hears of their removal again.
            return false
        }
        try set.remove(ids, announcing: false)
        if !records.isEmpty {
            set.person.notice(
                .stray,
                "Your partner's machine had dropped \(counted(records.count, "record")) of names, albums or the trash, which nobody asked for. It gets them back."
            )
        }
        return true
    }
}
