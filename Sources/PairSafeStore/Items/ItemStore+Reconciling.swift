import PairSafeCrypto
import PairSafeSystem

extension ItemStore {
    /// The files decide what is held, and the ledger what was removed. This finishes whatever a crash cut short.
    func reconcileWithFiles(mayWrite: Bool) throws {
        if mayWrite { try WithheldItems(of: self).putBackUnremoved() }
        var present: Set<ItemID> = []
        for (name, holdsRecords) in [("items", false), ("records", true)] {
            let ids = try disk.namesIfPresent(in: "\(folder)/\(name)").compactMap(ItemID.init(hex:))
            present.formUnion(ids.lazy.filter { $0.isRecord == holdsRecords })
        }
        var absent: [ItemID] = []
        look { $0.forEachRow { id, row in if row.standing == .held && !present.contains(id) { absent.append(id) } } }
        absent.forEach(treatAsMissing)
        let unrecorded = look { index in present.filter { index.standing(of: $0) != .held } }.sorted()
        let removed = look { index in Set(unrecorded.filter { index.standing(of: $0) == .removed }) }
        let harmless = StrayFiles(of: self).sortOut(unrecorded.filter { !removed.contains($0) })
        guard mayWrite else { return }

        for name in ["items", "records", "incoming", "thumbnails", "index"] { try disk.makeFolder("\(folder)/\(name)") }
        try disk.flush([folder, "\(folder)/items", "\(folder)/records", "\(folder)/\(Self.ledgerName)"])
        for id in removed.sorted() {
            try disk.removeIfPresent(thumbnailPath(of: id))
            try disk.removeWhateverIs(at: path(of: id))
        }
        try change { try record(harmless, as: .held, in: &$0) }

        for id in try disk.names(in: "\(folder)/thumbnails").compactMap(ItemID.init(hex:)) where !present.contains(id) {
            try disk.removeIfPresent(thumbnailPath(of: id))
        }
        for id in try stagedIDs() {
            let standing = look { $0.standing(of: id) }
            if standing != .noted && standing != .missing { discardStaged(id) }
        }
    }
}
