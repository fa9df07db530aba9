import PairSafeCrypto
import PairSafeSystem

/// Clears the way for a restore in a home whose key file or state is lost. Nothing is deleted.
package struct DamagedHome {
    private let home: HomeFolder
    private var disk: any Disk { home.disk }

    package init(_ home: HomeFolder) { self.home = home }

    /// If the key file is damaged or missing, moves it and all that it would open into a new folder of the home,
    /// and returns that folder's name. The home is then not set up.
    package func setAsideIfKeyIsLost() throws -> String? {
        guard try isKeyLost() else { return nil }
        let lock = try home.lock(for: "restore")
        defer { withExtendedLifetime(lock) {} }
        guard try isKeyLost() else { return nil }
        let folder = "damaged-" + randomBytes(4).hex
        try disk.makeFolder(folder)
        try disk.flush(["."])
        let present = try disk.names(in: ".")
        for name in try home.rootFolders() + [AttemptLock.fileName, HomeFolder.key].filter(present.contains) {
            try disk.rename(name, to: "\(folder)/\(name)", replacing: false)
        }
        try disk.flush([folder, "."])
        return folder
    }

    /// Puts an empty state in the place of one that is damaged or missing. The safes' folders stay, and count again
    /// once a backup has brought their records.
    func replaceState(of root: RootSecret, owner: String) throws {
        let path = "\(root.folderName)/\(MachineStore.stateFile)"
        try disk.makeFolder(root.folderName)
        if try disk.openIfPresent(path) != nil { try disk.rename(path, to: path + ".damaged", replacing: true) }
        let state = MachineState(name: owner).file(key: root.metadataKey)
        try disk.install(state, as: MachineStore.stateFile, in: root.folderName, replacing: false)
        try disk.flush(["."])
    }

    private func isKeyLost() throws -> Bool {
        do {
            if try home.isSetUp() { _ = try home.readKeyFile() }
            return false
        } catch StoreError.damaged(.key) {
            return true
        }
    }
}
