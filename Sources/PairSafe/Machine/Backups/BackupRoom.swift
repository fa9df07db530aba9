import PairSafeStore
import PairSafeSystem

/// Refuses a backup that cannot fit, before any of it is written.
struct BackupRoom {
    /// Without the keys and the logs, which are small. So a backup that would fit is never refused.
    let leastSize: Int

    init(leastSize: Int) { self.leastSize = leastSize }

    /// What cannot be read counts as nothing, and is for the backup itself to report.
    init(forItemsIn store: MachineStore) {
        let sets = store.state.safes.map(\.id).flatMap { safe in
            [try? store.items(of: safe), store.hasDrops(in: safe) ? try? store.drops(in: safe) : nil]
        }
        leastSize = sets.compactMap { $0 }.reduce(0) { size, items in
            size
                + items.look { index in
                    let ids = index.ids(.held) + index.recordIDs(.held)
                    return BackupWriter.size(ofItems: ids.count, bytes: index.storedBytes(of: ids))
                }
        }
    }

    func check(_ limits: FileSystemLimits, for name: String, isReplacing: Bool) throws {
        let keysOnly = "or leave out the items with --keys-only. No backup was made."
        if limits.isTooLarge(leastSize) {
            throw PairSafeError(
                .failed, "file-too-large",
                "The backup takes \(byteCount(leastSize)), and \(name) is on FAT32, which holds no file of 4 GiB "
                    + "(\(byteCount(FileSystemLimits.largestFATFile))) or more. Use a disk with exFAT or ext4, \(keysOnly)"
            )
        }
        guard let free = limits.freeBytes, free < leastSize else { return }
        let earlier = isReplacing ? " The earlier backup stays until the new one is whole, so both must fit." : ""
        throw PairSafeError(
            .failed, .diskFull,
            "The backup takes \(byteCount(leastSize)), and the disk of \(name) has \(byteCount(free)) free.\(earlier) "
                + "Make room, use another disk, \(keysOnly)")
    }
}
