import PairSafeCrypto
import PairSafeSystem

/// One safe's ciphertext. An item is written under `incoming`, and exists once it has been renamed into `items`.
package final class ItemStore: Sendable {
    private static let ledgerName: String = "ledger"

    /// True if part of the ledger could not be read when the store was opened.
    package let wasLedgerDamaged: Bool
    let disk: any Disk
    let room: DiskRoom
    let folder: String
    private let scheduler: any Scheduler
    private let lock: HomeLock?
    private let index: Monitor<ItemIndex>
    /// Its lock orders all changes. Nil in a store that only reads.
    private let ledger: Monitor<Ledger?>

    init(disk: any Disk, folder: String, key: LedgerKey, lock: HomeLock?, on scheduler: any Scheduler) throws {
        self.disk = disk
        self.folder = folder
        self.scheduler = scheduler
        self.lock = lock
        room = DiskRoom(disk: disk, on: scheduler)
        let path = "\(folder)/\(Self.ledgerName)"
        var index = ItemIndex()
        var ledger = try disk.openIfPresent(path).map { file in
            try Ledger(file: lock == nil ? file : disk.open(path, .update), key: key) { index.apply($0) }
        }
        wasLedgerDamaged = try ledger?.isDamaged ?? !disk.namesIfPresent(in: "\(folder)/items").isEmpty
        if lock != nil && (ledger == nil || wasLedgerDamaged) {
            try disk.install(Ledger.file(of: index.lines, key: key), as: Self.ledgerName, in: folder, replacing: true)
            ledger = try Ledger(file: disk.open(path, .update), key: key) { _ in }
        }
        self.index = Monitor(index, on: scheduler)
        self.ledger = Monitor(lock == nil ? nil : ledger, on: scheduler)
        try reconcileWithFiles()
    }

    package func look<Result>(_ body: (ItemIndex) -> Result) -> Result { index.withLock { body($0) } }

    package func open(_ id: ItemID) throws -> any DiskFile {
        guard let file = try disk.openIfPresent(path(of: id)) else {
            treatAsMissing(id)
            throw StoreError.damaged(.item)
        }
        return file
    }

    /// Makes the next comparison ask for the item again. Its file, if any, stays until the new copy has come.
    package func treatAsMissing(_ id: ItemID) { index.withLock { $0.markMissing(id) } }

    /// How many bytes of items the disk still has room for.
    package func spareBytes() throws -> Int { try room.spare() }

    /// Throws unless the safe may have this many more items.
    package func checkCount(adding items: Int) throws {
        let (known, records) = look { ($0.itemCount, $0.records.count) }
        guard items == 0 || (known + items <= Limits.items && records + items <= Limits.ledgerEntries) else {
            throw StoreError.limit(.items)
        }
    }

    /// Records that the partner holds these items.
    package func note(_ entries: [Entry]) throws {
        try change { ledger in
            let unknown = look { index in entries.filter { index.standing(of: $0.id) == nil } }
            guard !unknown.isEmpty else { return }
            try checkCount(adding: unknown.count)
            try record(unknown, as: .noted, in: &ledger)
        }
    }

    /// Makes staged items durable and part of the safe. Returns those that were not removed in the meantime.
    package func commit(_ staged: [Entry]) throws -> [Entry] {
        try flushStaged(staged)
        return try commitFlushed(staged)
    }

    /// The slow first step of `commit`, which holds up no other change.
    package func flushStaged(_ staged: [Entry]) throws {
        if !staged.isEmpty { try disk.flush(staged.map { stagingPath(of: $0.id) }) }
    }

    package func commitFlushed(_ staged: [Entry]) throws -> [Entry] {
        guard !staged.isEmpty else { return [] }
        return try change { ledger in
            var kept: [Entry] = []
            for entry in staged {
                if look({ $0.standing(of: entry.id) }) == .removed {
                    discardStaged(entry.id)
                } else {
                    try disk.rename(stagingPath(of: entry.id), to: path(of: entry.id), replacing: true)
                    kept.append(entry)
                }
            }
            try disk.flush(["\(folder)/items"])
            try record(kept, as: .held, in: &ledger)
            return kept
        }
    }

    /// The removal is durable before the file goes, or a crash would look like damage. Returns what was news.
    @discardableResult
    package func remove(_ ids: [ItemID]) throws -> [Entry] {
        try change { ledger in
            let (removals, count) = look { index in
                let fresh = Set(ids).filter { index.standing(of: $0) != .removed }.sorted()
                return (
                    fresh.map(Entry.init(removing:)), index.records.count + fresh.count { index.records[$0] == nil }
                )
            }
            guard count <= Limits.ledgerEntries else { throw StoreError.limit(.items) }
            try deleteShards(naming: removals.map(\.id).filter { id in look { $0.standing(of: id) != nil } })
            try record(removals, as: .removed, in: &ledger)
            for removal in removals {
                try disk.removeIfPresent(thumbnailPath(of: removal.id))
                try disk.removeIfPresent(path(of: removal.id) + ".damaged")
                try disk.removeIfPresent(path(of: removal.id))
            }
            return removals
        }
    }

    /// Keeps the first damaged copy of an item beside its replacement.
    package func setDamagedCopyAside(_ id: ItemID) throws {
        do {
            try disk.rename(path(of: id), to: path(of: id) + ".damaged", replacing: false)
        } catch {
            guard error.isMissing || error.isExisting else { throw error }
        }
    }

    package func discardStaged(_ id: ItemID) { try? disk.remove(stagingPath(of: id)) }

    package func openStaged(_ id: ItemID) throws -> any DiskFile { try disk.open(stagingPath(of: id), .read) }

    package func stagedIDs() throws -> [ItemID] {
        try disk.names(in: "\(folder)/incoming").compactMap(ItemID.init(hex:)).sorted()
    }

    func stagingPath(of id: ItemID) -> String { "\(folder)/incoming/\(id.hex)" }
    func thumbnailPath(of id: ItemID) -> String { "\(folder)/thumbnails/\(id.hex)" }
    func path(ofShard shard: UInt8) -> String { "\(folder)/index/\([shard].hex)" }
    private func path(of id: ItemID) -> String { "\(folder)/items/\(id.hex)" }

    private func change<Result>(_ body: (inout Ledger) throws -> Result) throws -> Result {
        try ledger.withLock { held in
            guard var ledger = held else { throw StoreError.readOnly }
            defer { held = ledger }
            return try body(&ledger)
        }
    }

    private func record(_ entries: [Entry], as mark: Ledger.Mark, in ledger: inout Ledger) throws {
        let date = scheduler.date
        let lines = entries.map { Ledger.Line(id: $0.id, mark: mark, size: $0.size, date: date) }
        try ledger.append(lines)
        index.withLock { index in for line in lines { index.apply(line) } }
    }

    /// The files decide what is held, and the ledger what was removed. This finishes whatever a crash cut short.
    private func reconcileWithFiles() throws {
        let present = Set(try disk.namesIfPresent(in: "\(folder)/items").lazy.compactMap(ItemID.init(hex:)))
        let absent = look { $0.records.compactMap { $1.standing == .held && !present.contains($0) ? $0 : nil } }
        index.withLock { index in for id in absent { index.markMissing(id) } }
        guard lock != nil else { return }

        for name in ["items", "incoming", "thumbnails", "index"] { try disk.makeFolder("\(folder)/\(name)") }
        try disk.flush([folder, "\(folder)/items", "\(folder)/\(Self.ledgerName)"])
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
