import PairSafeBase
import PairSafeStore

/// Decides, at an opening and before the partner hears of anything, which files belong to the safe.
struct StraySweep {
    let set: ItemSet
    let items: ItemStore
    let cataloguer: Cataloguer
    private var strays: StrayFiles { StrayFiles(of: items) }

    /// `load` fills the catalog, and returns the files that it could not read.
    func run(around load: () throws -> [ItemID]) throws {
        let authentic = try strays.ids.filter { id in try mayBeRead(id) && survivesReading { try authenticate(id) } }
        // On a full disk they wait for the next opening.
        try? strays.adopt(authentic)
        let unread = try load()
        let forged = try (unread + strays.ids).filter { id in
            try id.isRecord && (!mayBeRead(id) || failsToAuthenticate { try authenticate(id) })
        }
        try? set.giveUp(forged)
        try? strays.disown(items.look { $0.havingTwins(unread) })
        let foreign = strays.ids.filter { !$0.isRecord && !authentic.contains($0) }
        for id in foreign { cataloguer.change { $0.insert(id, nil) } }
        tell(ofForged: forged.count(where: mayBeRead), foreign: foreign.count, unread: unread)
    }

    /// A record that may not be read can be made again.
    private func mayBeRead(_ id: ItemID) -> Bool { set.records.mayOpen(id) }

    private func authenticate(_ id: ItemID) throws {
        if id.isRecord { try set.records.authenticate(record: id) } else { _ = try set.files.reader(of: id) }
    }

    private func tell(ofForged forged: Int, foreign: Int, unread: [ItemID]) {
        let person = set.person
        if forged > 0 {
            person.notice(
                .stray,
                "Deleted \(counted(forged, "damaged or foreign file")) among the names and albums. The real ones stay, or come from your partner."
            )
        }
        if foreign > 0 {
            person.notice(
                .stray,
                "Found \(counted(foreign, "file")) that neither of you added. \"ls damaged\" shows such files, and \"rm\" deletes nothing else with them."
            )
        }
        let refusals = unread.compactMap(items.refusalMessage)
        if let first = refusals.first {
            let more = refusals.count > 1 ? " So it is with \(counted(refusals.count - 1, "more file"))." : ""
            person.notice(.unreadableFile, first + more)
        }
    }
}
