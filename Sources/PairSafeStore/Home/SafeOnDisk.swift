import PairSafeCrypto

/// What the names of a safe's files show to anyone who looks at the home, with no secret.
package struct SafeOnDisk {
    package let id: SafeID
    private let folder: String
    private let halves: [String]
    private let home: HomeFolder

    /// The safes of the one machine in this home that has most of `known`. Those of any other stay unmentioned.
    package static func all(in home: HomeFolder, besideAnyOf known: Set<SafeID>) throws -> [SafeOnDisk] {
        guard let key = try? home.readKeyFile() else { return [] }
        var best: (safes: [SafeOnDisk], matches: Int) = ([], 0)
        for root in try home.rootFolders().sorted() where !key.isBuried(root) {
            let parent = "\(root)/\(MachineStore.safesFolder)"
            let ids = try home.disk.namesIfPresent(in: parent).compactMap(SafeID.init(hex:)).sorted()
            guard case let matches = ids.count(where: known.contains), matches > best.matches else { continue }
            let safes = try ids.map { id in
                let folder = "\(parent)/\(id.hex)"
                let halves = try home.disk.namesIfPresent(in: folder).filter { $0.hasPrefix(MachineStore.halfPrefix) }
                return SafeOnDisk(id: id, folder: folder, halves: halves, home: home)
            }
            best = (safes.filter { !$0.halves.isEmpty }, matches)
        }
        return best.safes
    }

    package func hasHalf(ofAny epochs: [Epoch]) -> Bool {
        halves.contains { name in epochs.contains { name.hasSuffix($0.tag.hex) } }
    }

    /// Of its items and records.
    package func storedIDs() throws -> [ItemID] {
        try ["items", "records"].flatMap { try home.disk.namesIfPresent(in: "\(folder)/\($0)") }
            .compactMap(ItemID.init(hex:))
    }

    /// Relative to the home.
    package func path(ofItem id: ItemID) -> String { "\(folder)/items/\(id.hex)" }
}
