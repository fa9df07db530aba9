import PairSafeCrypto
import PairSafeSystem

/// The ciphertext of items whose removal nobody here has seen, with their names and albums. They are removed from the
/// set like any other, but their files wait in a folder of their own for someone's answer.
package struct WithheldItems: Sendable {
    private let items: ItemStore
    private var disk: any Disk { items.disk }
    private var folder: String { "\(items.folder)/removed" }

    package init(of items: ItemStore) { self.items = items }

    package func ids() throws -> [ItemID] {
        let files = try files()
        return items.look { index in files.filter { !$0.isRecord && index.isGone($0) } }
    }

    /// The records that were kept, by the first half of their item's ID.
    package func recordIDs() throws -> [UInt64: [ItemID]] {
        Dictionary(grouping: try files().filter(\.isRecord), by: \.high)
    }

    package func open(_ id: ItemID) throws -> any DiskFile { try disk.open(path(of: id), .read) }

    package func record(_ id: ItemID) throws -> SealedRecord { try SealedRecord(id, in: open(id)) }

    /// Call just before the removals are recorded.
    package func keep(_ ids: [ItemID]) throws {
        let files = items.look { index in
            ids.filter { !$0.isRecord && index.standing(of: $0) == .held }.flatMap {
                index.listedRecords(of: $0) + [$0]
            }
        }
        guard !files.isEmpty else { return }
        try disk.makeFolder(folder)
        try disk.flush([items.folder])
        for id in files {
            do {
                try disk.rename(items.path(of: id), to: path(of: id), replacing: true)
            } catch {
                guard error.isMissing else { throw error }
            }
        }
        try disk.flush([folder])
    }

    /// Deletes these items for good.
    package func discard(_ ids: [ItemID]) throws {
        let (ids, starts) = (Set(ids), Set(ids.lazy.map(\.high)))
        let files = try files()
        let spared = Set(files.filter { !$0.isRecord && !ids.contains($0) }.map(\.high))
        let doomed = files.filter {
            $0.isRecord ? starts.contains($0.high) && !spared.contains($0.high) : ids.contains($0)
        }
        // The records go first, so that none outlasts its item.
        for id in doomed.filter(\.isRecord) + doomed.filter({ !$0.isRecord }) {
            try disk.removeWhateverIs(at: path(of: id))
        }
        if !doomed.isEmpty { try disk.flush([folder]) }
    }

    /// Takes their removals out of the ledger, so that a move carries them like other items. The new machine withholds
    /// them in turn when it hears of the removals. If this returns true, load the store anew.
    package func reinstate() throws -> Bool {
        let ids = try ids().filter { id in items.look { $0.itemRows[id] != nil } }
        let starts = Set(ids.map(\.high))
        guard !starts.isEmpty else { return false }
        // Only one record of a place was kept, and nothing here can tell it from a stray.
        let places = try Dictionary(
            grouping: files().filter { $0.isRecord && starts.contains($0.high) }, by: { $0.record?.place })
        let held = try (ids + places.values.filter { $0.count == 1 }.joined()).sorted().map {
            Ledger.Line(
                id: $0, mark: .held, size: min(try open($0).size(), ByteReader.largestSize), date: items.scheduler.date)
        }
        try items.change { ledger in
            try items.rewrite(&ledger, as: items.look(\.lines).filter { !starts.contains($0.id.high) } + held)
        }
        return true
    }

    /// Undoes a `keep` whose removals were never recorded.
    func putBackUnremoved() throws {
        let files = try files()
        for id in items.look({ index in files.filter { !index.isGone($0) } }) {
            do {
                try disk.rename(path(of: id), to: items.path(of: id), replacing: false)
            } catch {
                guard error.isExisting || error.isMissing else { throw error }
            }
        }
    }

    private func files() throws -> [ItemID] {
        try disk.namesIfPresent(in: folder).compactMap(ItemID.init(hex:)).sorted()
    }

    private func path(of id: ItemID) -> String { "\(folder)/\(id.hex)" }
}
