import PairSafeCrypto
import PairSafeSystem

/// A backup's copies of removed items. They are no part of the set, and wait for both people's answer.
extension ItemStore {
    private static let watchedName: String = "watched"

    private var recoveredFolder: String { "\(folder)/recovered" }

    package func hasRecovered() throws -> Bool { try !disk.namesIfPresent(in: recoveredFolder).isEmpty }

    package func recoveredIDs() throws -> [ItemID] {
        try disk.namesIfPresent(in: recoveredFolder).compactMap(ItemID.init(hex:)).sorted()
    }

    package func openRecovered(_ id: ItemID) throws -> any DiskFile { try disk.open(recoveredPath(of: id), .read) }

    package func keepAsRecovered(_ staged: [SetEntry]) throws {
        guard !staged.isEmpty else { return }
        try flushStaged(staged)
        try disk.makeFolder(recoveredFolder)
        for entry in staged {
            try disk.rename(stagingPath(of: entry.id), to: recoveredPath(of: entry.id), replacing: true)
        }
        try disk.flush([recoveredFolder, folder])
    }

    /// Names items that the partner may have removed without our having heard yet.
    package func watch(_ ids: [ItemID]) throws {
        guard !ids.isEmpty else { return }
        let all = try watchedIDs().union(ids).sorted()
        try disk.makeFolder(recoveredFolder)
        try disk.install(all.flatMap(\.bytes), as: Self.watchedName, in: recoveredFolder, replacing: true)
        try disk.flush([folder])
    }

    /// Call before the partner's removals are carried out.
    package func rescueWatched(among removals: [ItemID]) throws {
        let held = look { index in removals.filter { index.standing(of: $0) == .held } }
        guard !held.isEmpty else { return }
        let rescued = try watchedIDs().intersection(held).sorted()
        for id in rescued {
            do {
                try disk.rename(path(of: id), to: recoveredPath(of: id), replacing: true)
            } catch {
                guard error.isMissing else { throw error }
            }
        }
        if !rescued.isEmpty { try disk.flush([recoveredFolder]) }
    }

    package func discardRecovered(_ id: ItemID) throws { try disk.removeIfPresent(recoveredPath(of: id)) }

    package func discardAllRecovered() throws {
        try disk.removeTree(recoveredFolder)
        try disk.flush([folder])
    }

    private func watchedIDs() throws -> Set<ItemID> {
        guard let file = try disk.openIfPresent("\(recoveredFolder)/\(Self.watchedName)") else { return [] }
        let bytes = try file.read(min(file.size(), Limits.ledgerEntries * 16), at: 0)
        return Set(stride(from: 0, to: bytes.count - 15, by: 16).map { ItemID(prefixOf: Array(bytes[$0..<($0 + 16)])) })
    }

    private func recoveredPath(of id: ItemID) -> String { "\(recoveredFolder)/\(id.hex)" }
}
