import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

extension SafeSession {
    /// Authenticates every item; in a strict safe that would be reading, so the checksum has to do.
    /// A repair touches only a copy that failed here.
    package func verify(repair: Bool, cancellation: Cancellation) throws -> VerifyReport {
        try perform(cancellation) { call in
            try catchUp(during: call)
            let ids = contents.items.look(\.storedIDs)
            let damaged = try findDamaged(among: ids, call: call)
            let mending = repair && !damaged.isEmpty ? try mend(damaged, call: call) : Mending()
            let mended = mending.mended
            for id in damaged {
                let name = describe(id)
                let advice =
                    repair && id.isRecord
                    ? "\(partner)'s machine could not supply a good copy, so it was given up."
                    : repair ? "\(partner)'s machine could not supply a good copy." : "\"verify --repair\" mends it."
                if mended.contains(id) {
                    person.notice("repaired", "\(name) was mended from \(partner)'s copy.")
                } else if let obstacle = mending.obstacles[id] {
                    person.notice("damaged", "\(name) is damaged, and could not be mended. \(obstacle.message)")
                } else {
                    let refusal = contents.items.refusalMessage(for: id).map { "\(name) cannot be read. \($0)" }
                    person.notice("damaged", refusal ?? "\(name) is damaged or missing. \(advice)")
                }
            }
            if repair { try contents.giveUp(damaged.filter { $0.isRecord && !mended.contains($0) }) }
            try sweepOrphans(repair: repair, call: call)
            let isLogDamaged = try checkLog(repair: repair)
            return VerifyReport(
                checked: ids.count { !$0.isRecord }, repaired: mended.count,
                damaged: damaged.count - mended.count + (isLogDamaged ? 1 : 0))
        }
    }

    /// Nobody has a copy of the log, so a repair can only record the loss.
    private func checkLog(repair: Bool) throws -> Bool {
        guard try contents.log.loss() == .new else { return false }
        if repair { try contents.log.acceptLoss() }
        person.notice("damaged", (repair ? Logbook.Loss.accepted : .new).message)
        return true
    }

    private func sweepOrphans(repair: Bool, call: CallContext) throws {
        guard !contents.items.look(\.orphans).isEmpty else { return }
        // A record may come before its item, so all that the partner has announced must be known first.
        try awaitArrivals(during: call)
        let orphans = contents.items.look(\.orphans)
        guard !orphans.isEmpty else { return }
        if repair { try contents.remove(orphans, announcing: true) }
        let outcome = repair ? "They were removed." : "\"verify --repair\" removes them."
        person.notice("orphans", "Found \(counted(orphans.count, "record")) of no item. \(outcome)")
    }

    private func describe(_ id: ItemID) -> String {
        let item = id.isRecord ? contents.items.look { $0.item(ofRecord: id) } ?? id : id
        let name = contents.catalog.names(of: [item]).first.map(readable)
        return id.isRecord ? "A record of \(name ?? "an item")" : name ?? "Item \(id.hex)"
    }

    private func findDamaged(among ids: [ItemID], call: CallContext) throws -> [ItemID] {
        var tally = Tally(
            .verifying, on: meter, items: ids.count { !$0.isRecord },
            total: contents.items.look { $0.storedBytes(of: ids) })
        defer { tally.finish() }
        func advance(_ bytes: Int) throws {
            try call.cancellation.check()
            tally.advance(by: keys.isStrict ? bytes : bytes / 2)
        }
        return try ids.filter { id in
            let isWhole = try survivesReading {
                try contents.items.checkChecksum(of: id, progress: advance)
                if id.isRecord {
                    try contents.authenticate(record: id)
                } else if !keys.isStrict {
                    try contents.reader(of: id).authenticate(progress: advance)
                }
            }
            return !isWhole && contents.items.look { $0.standing(of: id) } != .removed
        }
    }

    func mend(_ ids: [ItemID], call: CallContext) throws -> Mending {
        let entries = contents.items.look { index in
            ids.compactMap { id in index.row(of: id).map { SetEntry(id: id, size: max($0.size, 1)) } }
        }
        let result = Monitor<Mending?>(nil, on: scheduler)
        onListener { listener in
            listener.repairs.wanted.formUnion(ids)
            listener.replicator.fetcher.want(entries)
            let before = listener.repairs.mended.count
            listener.onceIdle { [repairs = listener.repairs, replicator = listener.replicator] in
                repairs.wanted.subtract(ids)
                var mending = Mending(mended: Set(repairs.mended[before...]).intersection(ids))
                for id in ids {
                    let cause = replicator.fetcher.failed[id].map { PairSafeError(explaining: $0.cause) }
                    if cause != .unreadableThere { mending.obstacles[id] = cause }
                }
                result.update { $0 = mending }
            }
        }
        guard let mending = try result.wait(until: nil, unless: call.cancellation, { $0 }) else {
            throw PairSafeError.cancelled
        }
        return mending
    }
}

struct Mending {
    var mended: Set<ItemID> = []
    /// Why this machine could not take a copy, which may well be good.
    var obstacles: [ItemID: PairSafeError] = [:]
}

/// The partner's copies that have been asked for to replace damaged ones.
final class Repairs {
    var wanted: Set<ItemID> = []
    private(set) var mended: [ItemID] = []
    private(set) var mendedItems: Int = 0
    private let contents: ItemSet

    init(contents: ItemSet) { self.contents = contents }

    /// Commits what has arrived. The damaged bytes stay until their replacement has authenticated in full; in a
    /// strict safe that would be reading, so there they stay until the item is removed.
    func commit(_ staged: [SetEntry]) throws -> [SetEntry] {
        let sound = try staged.filter { entry in
            guard wanted.contains(entry.id) else { return true }
            let isWhole = try survivesReading {
                guard !entry.id.isRecord else { return try contents.authenticate(record: entry.id, isStaged: true) }
                let reader = try contents.stagedReader(of: entry.id)
                if !contents.keys.isStrict { try reader.authenticate { _ in } }
            }
            if !isWhole { contents.items.discardStaged(entry.id) }
            if isWhole && contents.keys.isStrict && !entry.id.isRecord {
                try contents.items.setDamagedCopyAside(entry.id)
            }
            return isWhole
        }
        let kept = try contents.commitArrivals(sound)
        mended += kept.map(\.id).filter(wanted.contains)
        mendedItems += kept.count { !$0.id.isRecord && wanted.contains($0.id) }
        return kept
    }
}
