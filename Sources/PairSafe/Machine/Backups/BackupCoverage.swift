import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// Compares a backup with the safes of this machine. It changes nothing.
struct BackupCoverage {
    let backup: CheckedBackup

    /// By the ledgers of an unlocked machine.
    func gaps(in store: MachineStore) throws -> [BackupGap] {
        let reader = try store.reopened(holding: nil)
        return try reader.state.safes.filter { $0.standing != .closed }.map { safe in
            let index = try reader.items(of: safe.id).look(\.self)
            let hasHalf = record(of: safe.id)?.epochs.contains { safe.epochs.map(\.tag).contains($0.tag) } == true
            return gap(in: safe.id, named: safe.name, hasHalf: hasHalf, holding: index.storedIDs) { id in
                index.row(of: id).map { StoredItem(id: id.hex, size: $0.size, arrived: $0.date) }
            }
        }
    }

    /// By the files of a machine that stays locked. An item's file is written once, when it arrives.
    func gaps(inHomeAt path: [UInt8]) throws -> [BackupGap] {
        let known = Set(backup.manifest.safes.map(\.record.id))
        return try SafeOnDisk.all(in: Environment.local(home: path).home, besideAnyOf: known).map { safe in
            let record = record(of: safe.id)
            return gap(
                in: safe.id, named: record?.name ?? String(safe.id.hex.prefix(8)),
                hasHalf: safe.hasHalf(ofAny: record?.epochs ?? []), holding: try safe.storedIDs()
            ) { id in
                // A safe that is open elsewhere may just have removed it.
                let file = try? Folder.current.status(of: path + "/\(safe.path(ofItem: id))".utf8, followingLink: false)
                return file.map { StoredItem(id: id.hex, size: $0.size, arrived: $0.modifiedSeconds) }
            }
        }
    }

    private func record(of safe: SafeID) -> KnownSafe? { backup.manifest.safes.first { $0.record.id == safe }?.record }

    private func gap(
        in safe: SafeID, named name: String, hasHalf: Bool, holding ids: [ItemID], describe: (ItemID) -> StoredItem?
    ) -> BackupGap {
        let lacked = Set(ids).subtracting(backup.wholeIDs[safe] ?? [])
        let items = lacked.filter { !$0.isRecord }
        let starts = Set(items.map(\.high))
        return BackupGap(
            safe: name, half: record(of: safe) == nil ? .absent : hasHalf ? .held : .rekeyed,
            items: items.compactMap(describe).sorted { ($0.arrived, $0.id) < ($1.arrived, $1.id) },
            changes: lacked.count { $0.isListedRecord && !$0.isDerivedRecord && !starts.contains($0.high) })
    }
}
