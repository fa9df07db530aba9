import PairSafeBase
import PairSafeStore

/// Looks at the partner's records before they are committed, since a commit deletes the record that each supersedes.
struct RecordGate {
    let set: ItemSet
    let store: ItemStore

    /// Returns what may be committed: every item, and the records that authenticate.
    func admit(_ staged: [SetEntry]) throws -> [SetEntry] {
        var forged: [ItemID] = []
        let admitted = try staged.filter { entry in
            guard entry.id.isRecord else { return true }
            do {
                guard try failsToAuthenticate({ try set.records.authenticate(record: entry.id, isStaged: true) }) else {
                    return true
                }
                forged.append(entry.id)
                store.discardStaged(entry.id)
            } catch let error as PairSafeError where error.cause == .locked {
                // It stays staged, for the next opening.
            }
            return false
        }
        try reject(store.look { index in forged.filter { index.standing(of: $0) == .noted } })
        return admitted
    }

    /// The two changed one item before either had heard of the other. This is said before the commit, which a lock
    /// might not leave time to report.
    func tellOfOverruledChanges(by staged: [SetEntry]) {
        let overruled = staged.compactMap { entry -> ItemID? in
            guard [.name, .trash].contains(entry.id.record?.kind),
                let ours = store.look({ $0.heldRecord(inPlaceOf: entry.id) }), ours < entry.id,
                ours.record?.writer == set.side, set.sharing.isLacked(ours),
                let own = set.catalog.records([ours]).first,
                own.payload != (try? store.record(entry.id, isStaged: true).payload(keys: set.keys))
            else { return nil }
            return own.item
        }
        guard !overruled.isEmpty else { return }
        let names = set.catalog.currentlyNamed(Array(overruled.prefix(5))).map { readable($0.name) }
        set.person.notice(
            .overruled,
            "You both changed \(listed(names, of: overruled.count)). Your partner's change takes the place of yours.")
    }

    /// A released program takes such a file for a record, and deletes the real one. Removing it and offering ours
    /// again mends that machine.
    private func reject(_ forged: [ItemID]) throws {
        guard !forged.isEmpty else { return }
        try set.remove(forged, announcing: true)
        set.announce(
            store.look { index in
                forged.compactMap { index.heldRecord(inPlaceOf: $0) }.map {
                    SetEntry(id: $0, size: index.storedBytes(of: [$0]))
                }
            })
        set.person.notice(
            .stray,
            "Refused \(counted(forged.count, "record")) from your partner's machine that neither of you wrote. Nothing was changed."
        )
    }
}
