import PairSafeBase
import PairSafeStore

/// A restore merges and never deletes, so running it again is always safe, and finishes one that was interrupted.
struct Restoring: MachineOperation {
    let machine: MachineCore
    let call: CallContext

    func run(_ backup: CheckedBackup, offeringRemoved: Bool) throws -> RestoreReport {
        try machine.occupied {
            guard backup.isKeysOnly || backup.input != nil else {
                throw PairSafeError(.usage, "read-once", "This backup came through a pipe, and no copy of it was kept.")
            }
            let (manifest, before) = (backup.manifest, store.state)
            try checkRestorable(manifest)
            let safes = before.restorable(from: manifest)
            for safe in safes {
                for (epoch, half) in safe.halves {
                    try store.adopt(half, of: safe.record, epoch: epoch, shareKey: machine.shareKey())
                }
            }
            try store.update { $0.restore(manifest) }
            try store.adopt(backup.key, backups: [backup.record])
            for safe in safes where !safe.settledDrops.isEmpty {
                // A drop that is here goes at the next opening, on its receipt.
                let drops = try store.inbox(of: safe.record.id).drops
                try drops.remove(drops.look { index in safe.settledDrops.filter { index.standing(of: $0) != .held } })
            }

            var report = RestoreReport(
                safes: store.state.safes.count { safe in
                    safe.standing == .arriving && safes.contains { $0.record.id == safe.id }
                },
                partners: store.state.partners.count - before.partners.count)
            if !backup.isKeysOnly {
                try refill(
                    Set(safes.map(\.record.id)), from: backup, offeringRemoved: offeringRemoved, report: &report)
            }
            try store.update { state in for safe in safes { state.finishArrival(of: safe.record) } }
            noticeWhatWasLeftOut(of: manifest, restored: safes)
            return report
        }
    }

    private func refill(
        _ wanted: Set<SafeID>, from backup: CheckedBackup, offeringRemoved: Bool, report: inout RestoreReport
    ) throws {
        guard let input = backup.input else { return }
        let reader = try BackupReader(backup.header, key: backup.key) { buffer, offset in
            try call.cancellation.check()
            return try input(buffer, offset)
        }
        var tally = Tally(
            .restoring, on: ProgressMeter(call), items: backup.contents.items, total: backup.storedBytes)
        defer { tally.finish() }
        var refill: SafeRestorer?
        while let (id, part) = try reader.next() {
            guard wanted.contains(id), let safe = store.state.safe(id) else { continue }
            let isDrop = if case .drop = part { true } else { false }
            if refill?.safe.id != id || refill?.isInbox != isDrop {
                try refill?.finish(adding: &report)
                refill = try SafeRestorer(safe, isInbox: isDrop, in: store, keepsRemoved: offeringRemoved, call: call)
            }
            do {
                try refill?.take(part, from: reader) { tally.advance(by: $0) }
            } catch StoreError.noRoom(let missing) {
                throw StoreError.noRoom(missing: max(missing, tally.total - tally.done))
            }
        }
        try refill?.finish(adding: &report)
    }

    private func checkRestorable(_ manifest: BackupManifest) throws {
        var state = store.state
        let isPartners = state.wouldHoldBothHalves(
            of: manifest.safes.map { ($0.record.id, $0.record.side) },
            partners: manifest.partners.flatMap(\.links).map(\.identity), own: try machine.identityKey().publicKey)
        guard !isPartners else {
            throw PairSafeError(
                .refused, .otherHalf,
                "This is the backup of your partner \(manifest.owner), and one machine must never hold both halves. "
                    + "Nothing was changed.")
        }
        state.restore(manifest)
        try state.checkLimits()
    }

    private func noticeWhatWasLeftOut(of manifest: BackupManifest, restored: [BackupManifest.Safe]) {
        for safe in manifest.safes.map(\.record) {
            let taken = restored.first { $0.record.id == safe.id }
            if taken == nil {
                call.person.notice(
                    .notRevived, "\(safe.name) was not restored: you destroyed your half of it after this backup.")
            } else if taken?.halves.isEmpty == true {
                call.person.notice(
                    .oldHalf, "The backup's half of \(safe.name) is from before a rekey. This machine keeps its own.")
            }
        }
    }
}
