import PairSafeCrypto
import PairSafeSystem

extension ItemStore {
    /// The files decide what is held, and the ledger what was removed. This finishes whatever a crash cut short.
    func reconcileWithFiles(mayWrite: Bool) throws {
        if mayWrite { try WithheldItems(of: self).putBackUnremoved() }
        let census = try FileCensus(of: look(\.self), in: folder, on: disk)
        census.absent.forEach(treatAsMissing)
        let unrecorded = census.unrecorded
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

        var leftOver: [ItemID] = []
        let index = look(\.self)
        try disk.forEachID(in: "\(folder)/thumbnails") {
            if index.standing(of: $0) != .held && !index.strays.contains($0) { leftOver.append($0) }
        }
        for id in leftOver { try disk.removeIfPresent(thumbnailPath(of: id)) }
        for id in try stagedIDs() {
            let standing = look { $0.standing(of: id) }
            if standing != .noted && standing != .missing { discardStaged(id) }
        }
    }
}
