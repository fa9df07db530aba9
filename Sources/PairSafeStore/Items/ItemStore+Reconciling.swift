import PairSafeCrypto
import PairSafeSystem

extension ItemStore {
    /// The files decide what is held, and the ledger what was removed. This finishes whatever a crash cut short.
    func reconcileWithFiles(mayWrite: Bool) throws {
        var present: Set<ItemID> = []
        for (name, holdsRecords) in [("items", false), ("records", true)] {
            let ids = try disk.namesIfPresent(in: "\(folder)/\(name)").compactMap(ItemID.init(hex:))
            present.formUnion(ids.lazy.filter { $0.isRecord == holdsRecords })
        }
        var absent: [ItemID] = []
        look { $0.forEachRow { id, row in if row.standing == .held && !present.contains(id) { absent.append(id) } } }
        absent.forEach(treatAsMissing)
        guard mayWrite else { return }

        for name in ["items", "records", "incoming", "thumbnails", "index"] { try disk.makeFolder("\(folder)/\(name)") }
        try disk.flush([folder, "\(folder)/items", "\(folder)/records", "\(folder)/\(Self.ledgerName)"])
        var unrecorded: [Entry] = []
        for id in look({ index in present.filter { index.standing(of: $0) != .held } }).sorted() {
            if look({ $0.standing(of: id) }) == .removed {
                try disk.removeIfPresent(thumbnailPath(of: id))
                try disk.removeIfPresent(path(of: id))
            } else {
                unrecorded.append(Entry(id: id, size: min(try open(id).size(), ByteReader.largestSize)))
            }
        }
        try change { try record(unrecorded, as: .held, in: &$0) }
        for id in try disk.names(in: "\(folder)/thumbnails").compactMap(ItemID.init(hex:)) where !present.contains(id) {
            try disk.removeIfPresent(thumbnailPath(of: id))
        }
        for id in try stagedIDs() {
            let standing = look { $0.standing(of: id) }
            if standing != .noted && standing != .missing { discardStaged(id) }
        }
    }
}
