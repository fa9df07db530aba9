import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// The backup that is about to be replaced may be the only good one, so nothing poorer takes its place.
struct EarlierBackup: MachineOperation {
    let machine: MachineCore

    /// Returns how many of its items have been removed here since, alone or with their safe.
    func checkReplaceable(_ path: [UInt8], byKeysOnly: Bool, unless cancellation: Cancellation) throws -> Int {
        func refusal(_ reason: String) -> PairSafeError {
            PairSafeError(.failed, "exists", "\(readable(path)) \(reason). It was left alone. Choose another name.")
        }
        let file = try Folder.current.openStream(path)
        // An empty file holds nothing to lose, and is what `mktemp` leaves.
        if try file.size() == 0 { return 0 }
        let input: BackupInput = { buffer, offset in
            try cancellation.check()
            return try file.read(into: buffer, at: offset)
        }
        let old: BackupReader
        do {
            let header = try BackupHeader(reading: input)
            guard let key = try machine.recoveryKey() else { throw BackupError.wrongSecret }
            old = try BackupReader(header, key: key, input: input)
        } catch BackupError.wrongSecret {
            throw refusal("is a backup under an earlier or another code or passphrase, and still needs that one")
        } catch is BackupError {
            throw refusal("exists, and cannot be read as a backup")
        }
        if byKeysOnly && !old.manifest.isKeysOnly {
            throw refusal("is a full backup, which a keys-only one must not replace")
        }
        var removed = 0
        if let reason = try lead(of: old.manifest) ?? itemsOnlyIn(old, removed: &removed) { throw refusal(reason) }
        return removed
    }

    private func lead(of old: BackupManifest) -> String? {
        let state = store.state
        let destroyed = Set(state.tombstones.map(\.safe))
        func newest(_ safe: KnownSafe) -> UInt32 { safe.epochs.map(\.number).max() ?? 0 }
        for theirs in old.safes.map(\.record) where !destroyed.contains(theirs.id) && theirs.standing != .pending {
            guard let ours = state.safe(theirs.id) else {
                return "has the safe \(theirs.name), which this machine lacks"
            }
            if ours.standing == .arriving { return "has \(ours.name), which has not yet arrived here in full" }
            if newest(theirs) > newest(ours) || theirs.openings > ours.openings {
                return "has a later state of \(ours.name) than this machine"
            }
        }
        return nil
    }

    /// Reads only the heads of the parts. Whatever lies behind damage could not be restored anyway.
    private func itemsOnlyIn(_ old: BackupReader, removed: inout Int) throws -> String? {
        var current: (safe: SafeID, items: ItemStore)?
        do {
            while let (id, part) = try old.next() {
                try old.seekPastItem()
                guard case .item(let entry) = part, !entry.id.isRecord else { continue }
                guard let safe = store.state.safe(id) else {
                    removed += 1
                    continue
                }
                if current?.safe != id { current = (id, try store.reopened(holding: nil).items(of: id)) }
                let standing = current?.items.look { $0.standing(of: entry.id) }
                if standing == .removed { removed += 1 }
                if standing == nil || standing == .noted {
                    return "has items of \(safe.name) that have not reached this machine"
                }
            }
        } catch BackupError.damaged {
            return nil
        }
        return nil
    }
}
