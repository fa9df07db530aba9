import PairSafeCrypto
import PairSafeSystem

/// One safe's ciphertext. An item is written under `incoming`, and exists once it has been renamed into `items`.
/// Records take the same steps, into `records`.
package final class ItemStore: Sendable {
    static let ledgerName: String = "ledger"
    private static let spareLines: Int = 1024

    /// True if part of the ledger could not be read when the store was opened.
    package let wasLedgerDamaged: Bool
    let disk: any Disk
    let room: DiskRoom
    let folder: String
    private let capacity: Capacity
    let scheduler: any Scheduler
    private let lock: HomeLock?
    let key: LedgerKey
    let index: Monitor<ItemIndex>
    /// Its lock orders all changes. Nil in a store that only reads.
    private let ledger: Monitor<Ledger?>

    init(
        disk: any Disk, folder: String, key: LedgerKey, hasTwins: Bool = true, capacity: Capacity = .standard,
        lock: HomeLock?, on scheduler: any Scheduler
    ) throws {
        self.capacity = capacity
        self.disk = disk
        self.folder = folder
        self.scheduler = scheduler
        self.lock = lock
        self.key = key
        room = DiskRoom(disk: disk, on: scheduler)
        let path = "\(folder)/\(Self.ledgerName)"
        var (index, lineCount) = (ItemIndex(hasTwins: hasTwins), 0)
        var ledger = try disk.openIfPresent(path).map { file in
            // The items of the partner take two lines each. Growing once costs less than room that is never used.
            index.reserve(min(try file.size() / Ledger.lineSize / 2, capacity.items))
            return try Ledger(file: lock == nil ? file : disk.open(path, .update), key: key) {
                index.replay($0)
                lineCount += $0.count
            }
        }
        index.forgetObsoleteRecords()
        wasLedgerDamaged = try ledger?.isDamaged ?? !disk.namesIfPresent(in: "\(folder)/items").isEmpty
        // An item takes at most three lines, so only superseded records can make a ledger this long.
        let isBloated = lineCount > 4 * index.rowCount + Self.spareLines
        if lock != nil && (ledger == nil || wasLedgerDamaged || isBloated) {
            do {
                ledger = try Self.installLedger(of: index.lines, key: key, in: folder, on: disk)
            } catch let error as SystemError where error.isDiskFull && ledger != nil && !wasLedgerDamaged {
                // Shortening it can wait, and a full disk must not stand in the way of a removal.
                ledger = try Ledger(file: disk.open(path, .update), key: key) { _ in }
            }
        }
        self.index = Monitor(index, on: scheduler)
        self.ledger = Monitor(lock == nil ? nil : ledger, on: scheduler)
        try reconcileWithFiles(mayWrite: lock != nil)
    }

    package func look<Result>(_ body: (ItemIndex) -> Result) -> Result { index.withLock { body($0) } }

    package func open(_ id: ItemID) throws -> any DiskFile {
        guard let file = try disk.openIfPresent(path(of: id)) else {
            treatAsMissing(id)
            throw StoreError.damaged(.item)
        }
        return file
    }

    /// Why this machine's user may not read the file, if that is so.
    package func refusal(toRead id: ItemID) -> SystemError? {
        do {
            _ = try disk.open(path(of: id), .read)
            return nil
        } catch {
            return error.isForbidden ? error : nil
        }
    }

    /// Makes the next comparison ask for the item again. Its file, if any, stays until the new copy has come.
    package func treatAsMissing(_ id: ItemID) { index.withLock { $0.markMissing(id) } }

    /// How many bytes of items the disk still has room for.
    package func spareBytes() throws -> Int { try room.spare() }

    /// Throws unless this machine may add so many items and records. An item that is replaced frees its place.
    package func checkCount(adding items: Int, replacing: Int = 0, records: Int = 0) throws {
        try index.withLock { try capacity.check($0, newItems: items - replacing, newEntries: items + records) }
    }

    /// Throws unless there are rows left for these removals. Those that this machine makes are never refused.
    package func checkCount(removing ids: [ItemID], from source: Capacity.Source) throws {
        try index.withLock { index in
            // What merely counts as removed has no row yet.
            let rowless = Set(ids).count {
                index.itemRows[$0] == nil && [nil, .removed].contains(index.standing(of: $0))
            }
            try capacity.accepted(from: source).check(index, newItems: 0, newEntries: rowless)
        }
    }

    /// Records that `source` holds these items.
    package func note(_ entries: [SetEntry], from source: Capacity.Source = .partner) throws {
        try change { ledger in
            var seen: Set<ItemID> = []
            let unknown = look { index in
                entries.filter { index.standing(of: $0.id) == nil && seen.insert($0.id).inserted }
            }
            guard !unknown.isEmpty else { return }
            let (items, accepted) = (unknown.count { !$0.id.isRecord }, capacity.accepted(from: source))
            try index.withLock { try accepted.check($0, newItems: items, newEntries: unknown.count) }
            try record(unknown, as: .noted, in: &ledger)
        }
    }

    /// Flushing many items at once is what makes small ones fast.
    package static func isWorthCommitting(items: Int, bytes: Int) -> Bool { items >= 1024 || bytes >= 128 << 20 }

    /// Makes staged items durable and part of the safe. Returns those that were not removed in the meantime.
    package func commit(_ staged: [SetEntry]) throws -> [SetEntry] {
        try flushStaged(staged)
        return try commitFlushed(staged)
    }

    /// The slow first step of `commit`, which holds up no other change.
    package func flushStaged(_ staged: [SetEntry]) throws {
        guard !staged.isEmpty else { return }
        do {
            try disk.flush(staged.map { stagingPath(of: $0.id) })
        } catch {
            // Linux reports a lost write once, and goes on showing its bytes. A resumed transfer would trust them.
            for entry in staged { discardStaged(entry.id) }
            throw error
        }
    }

    package func commitFlushed(_ staged: [SetEntry]) throws -> [SetEntry] {
        guard !staged.isEmpty else { return [] }
        return try change { ledger in
            var kept: [SetEntry] = []
            for entry in staged {
                if look({ $0.standing(of: entry.id) }) == .removed {
                    discardStaged(entry.id)
                } else {
                    try disk.rename(stagingPath(of: entry.id), to: path(of: entry.id), replacing: true)
                    kept.append(entry)
                }
            }
            try disk.flush(Set(kept.map { folder(of: $0.id) }).sorted())
            try record(kept, as: .held, in: &ledger)
            return look { index in kept.filter { index.standing(of: $0.id) == .held } }
        }
    }

    /// The removal is durable before the file goes, or a crash would look like damage. Returns what was news.
    @discardableResult
    package func remove(_ ids: [ItemID]) throws -> [SetEntry] {
        try change { ledger in
            let removals = look { index in
                Set(index.withTwins(ids)).filter { index.itemRows[$0]?.standing != .removed }.sorted()
            }.map(SetEntry.init(removing:))
            try deleteShards(naming: removals.map(\.id).filter { id in look { $0.knows(id) } })
            try record(removals, as: .removed, in: &ledger)
            for removal in removals {
                try disk.removeIfPresent(thumbnailPath(of: removal.id))
                try disk.removeIfPresent(path(of: removal.id) + ".damaged")
                try disk.removeWhateverIs(at: path(of: removal.id))
            }
            return removals
        }
    }

    /// Deletes files that are damaged beyond repair. Unlike a removal, this does not touch the partner's copies.
    package func forget(_ ids: [ItemID]) throws {
        guard !ids.isEmpty else { return }
        try change { ledger in
            for id in ids { try disk.removeWhateverIs(at: path(of: id)) }
            try disk.flush(Set(ids.map(folder(of:))).sorted())
            let hadRows = index.withLock { index in
                index.strays.subtract(ids)
                let known = ids.filter { index.standing(of: $0) != nil }
                for id in known { index.forget(id) }
                return !known.isEmpty
            }
            if hadRows { try rewrite(&ledger, as: look(\.lines)) }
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

    /// The partner may have begun to send under this ID, and must not be left with a way into our file.
    func stageAnew(_ id: ItemID) throws -> any DiskFile {
        discardStaged(id)
        return try disk.open(stagingPath(of: id), .replace)
    }

    func stagingPath(of id: ItemID) -> String { "\(folder)/incoming/\(id.hex)" }
    func thumbnailPath(of id: ItemID) -> String { "\(folder)/thumbnails/\(id.hex)" }
    func path(ofShard shard: UInt8) -> String { "\(folder)/index/\([shard].hex)" }
    func path(of id: ItemID) -> String { "\(folder(of: id))/\(id.hex)" }
    private func folder(of id: ItemID) -> String { "\(folder)/\(id.isRecord ? "records" : "items")" }

    func rewrite(_ ledger: inout Ledger, as lines: [Ledger.Line]) throws {
        ledger = try Self.installLedger(of: lines, key: key, in: folder, on: disk)
    }

    private static func installLedger(of lines: [Ledger.Line], key: LedgerKey, in folder: String, on disk: any Disk)
        throws
        -> Ledger
    {
        try disk.install(Ledger.file(of: lines, key: key), as: ledgerName, in: folder, replacing: true)
        return try Ledger(file: disk.open("\(folder)/\(ledgerName)", .update), key: key) { _ in }
    }

    func change<Result>(_ body: (inout Ledger) throws -> Result) throws -> Result {
        try ledger.withLock { held in
            guard var ledger = held else { throw StoreError.readOnly }
            defer { held = ledger }
            return try body(&ledger)
        }
    }

    func record(_ entries: [SetEntry], as mark: Ledger.Mark, in ledger: inout Ledger) throws {
        let date = scheduler.date
        let lines = entries.map { Ledger.Line(id: $0.id, mark: mark, size: $0.size, date: date) }
        try ledger.append(lines)
        let obsolete = index.withLock { index in lines.flatMap { index.apply($0) } }
        for id in obsolete { try disk.removeIfPresent(path(of: id)) }
    }
}
