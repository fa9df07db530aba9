import PairSafeCrypto
import PairSafeStore

struct BackingUp: MachineOperation {
    let machine: MachineCore
    let call: CallContext
    /// A safe that is open meanwhile. Its session alone writes its files, and goes on changing them.
    var open: SessionContext?
    /// How many removals that safe had when an earlier backup was found fit to be replaced.
    var removalsWhenJudged: Int = 0

    func run(to target: BackupTarget) throws -> BackupReport {
        try machine.occupied {
            guard let key = try machine.recoveryKey() else {
                throw PairSafeError(.usage, .noCode, "Backups need a recovery code or a passphrase first.")
            }
            let manifest = BackupManifest(
                of: store.state, safes: try store.state.safes.map(withHalves), date: machine.scheduler.date,
                isKeysOnly: target.isKeysOnly)
            var record = KnownBackup(of: manifest, at: target.path)
            // Even the start of a backup holds the halves, so the partner is told of one that is never finished.
            try store.update { $0.recovery.note(record) }

            var size = 0
            let writer = try BackupWriter(manifest, key: key) { bytes in
                try call.cancellation.check()
                try target.write(bytes, size)
                size += bytes.count
            }
            var report = BackupReport(safes: manifest.safes.count, partners: manifest.partners.count)
            var sets: [SafeID: Fingerprint] = [:]
            var tally = Tally(.backingUp, on: ProgressMeter(call))
            defer { tally.finish() }
            for safe in manifest.safes.map(\.record) where !target.isKeysOnly {
                if store.hasDrops(in: safe.id) { try writeDrops(of: safe, to: writer, report: &report) }
                sets[safe.id] = try writeItems(of: safe, to: writer, report: &report, tally: &tally)
            }
            try writer.finish()
            // The earlier backup may have the only good copy of what is damaged here.
            let hasNewRemovals = open?.items.look { $0.itemRows.count(.removed) > removalsWhenJudged } == true
            let keepsEarlier = hasNewRemovals || target.itemsRemovedSince > 0 && !target.replacesRemovedItems
            (report.otherPath, report.earlierPath) = try target.finish(
                report.damaged > 0 ? .spare : keepsEarlier ? .moveAside : .replace)
            record.path = Array((report.otherPath ?? target.path).prefix(Limits.pathBytes))
            record.finish(sets: sets)
            try store.update { state in
                if let path = report.earlierPath { state.recovery.follow(from: target.path, to: path) }
                state.recovery.note(record, begunAt: target.path)
            }
            report.bytes = size
            return report
        }
    }

    private func store(for safe: KnownSafe) throws -> MachineStore {
        safe.id == open?.safe.id ? try store.reopened(holding: nil) : store
    }

    /// Nil unless the safe is open. It waits for a change that is half made.
    private func liveIndex(of safe: KnownSafe) -> ItemIndex? {
        guard let open, open.safe.id == safe.id else { return nil }
        var index: ItemIndex?
        open.items.withAnnouncedFingerprint { _ in index = open.items.look(\.self) }
        return index
    }

    /// A backup without one of the halves must not take the place of one that has it.
    private func withHalves(_ safe: KnownSafe) throws -> BackupManifest.Safe {
        do {
            let store = try store(for: safe)
            let settled = store.hasInbox(in: safe.id) ? try store.inbox(of: safe.id).settledDrops(of: safe.side) : []
            let halves = try machine.halves(of: safe)
            return BackupManifest.Safe(
                safe, halves: halves, settledDrops: settled,
                hasNewerDrops: try store.hasNewerDrops(in: safe, halves: halves),
                hasImported: try store.hasImported(into: safe.id))
        } catch StoreError.damaged {
            throw PairSafeError(
                .damaged, "damaged",
                "This machine's half of \(safe.name) is damaged or missing, so no backup was made. "
                    + "Restore an earlier backup, or destroy that safe first.")
        }
    }

    private func writeDrops(of safe: KnownSafe, to writer: BackupWriter, report: inout BackupReport)
        throws
    {
        let store = try store(for: safe)
        let drops = try store.inbox(of: safe.id).drops
        for id in drops.look({ $0.ids(.held) }) {
            if try writer.write(id, of: safe.id, from: drops, isDrop: true, progress: { _ in }) { continue }
            let isOpen = safe.id == open?.safe.id
            if isOpen, try store.drops(in: safe.id).look({ $0.standing(of: id) }) == .removed { continue }
            report.damaged += 1
            call.person.notice(.damaged, "\(safe.name): drop \(id.hex) is damaged on this machine.")
        }
    }

    private func writeItems(
        of safe: KnownSafe, to writer: BackupWriter, report: inout BackupReport, tally: inout Tally
    ) throws -> Fingerprint {
        // In this order, so that every removal that the index knows is written.
        let (live, items) = (liveIndex(of: safe), try store(for: safe).items(of: safe.id))
        let index = live ?? items.look(\.self)
        var ids = index.storedIDs[...]
        tally.items += ids.count { !$0.isRecord }
        tally.total += index.storedBytes(of: Array(ids))
        try writer.writeRemovalsAndLog(of: safe.id, from: items)
        while let id = ids.popFirst() {
            if try writer.write(id, of: safe.id, from: items, progress: { tally.advance(by: $0) }) {
                if !id.isRecord { report.items += 1 }
                continue
            }
            // What has been removed or superseded meanwhile is no damage.
            if let now = liveIndex(of: safe), ![.held, .missing].contains(now.standing(of: id)) {
                if let successor = now.heldRecord(inPlaceOf: id) { ids.append(successor) }
                continue
            }
            report.damaged += 1
            call.person.notice(.damaged, "\(safe.name): \(id.described) is damaged or missing on this machine.")
        }
        let awaited = index.itemRows.count(.noted)
        if awaited > 0 {
            call.person.notice(
                .notSynced,
                "\(safe.name): the backup lacks \(counted(awaited, "item")) still to come from the partner.")
        }
        return index.fingerprint
    }
}
