import PairSafeCrypto
import PairSafeSystem

/// A home's life: set up, given another key file, erased. The key file's name says which stage it is in.
package struct HomeFolder: Sendable {
    static let key: String = "key"
    /// The key file until setting up has finished.
    private static let unfinishedKey: String = "key.first"
    /// The key file once erasing has begun.
    private static let erasedKey: String = "key.erased"

    package let disk: any Disk
    package let scheduler: any Scheduler
    let hardware: any Hardware
    package let capacity: Capacity

    package init(
        disk: any Disk, scheduler: any Scheduler, hardware: any Hardware = LocalHardware(),
        capacity: Capacity = .standard
    ) {
        self.capacity = capacity
        self.hardware = hardware
        self.disk = disk
        self.scheduler = scheduler
    }

    /// Throws if the key file is gone while its data is still here: that is damage, never a reason to start anew.
    package func isSetUp() throws -> Bool {
        let names = try disk.namesIfPresent(in: ".")
        if names.contains(Self.key) { return true }
        if names.contains(Self.erasedKey) {
            if let lock = try? lock(for: "move", patience: .zero) { try finishErasing(holding: lock) }
            return false
        }
        for folder in try rootFolders() {
            let isUsed = try disk.names(in: folder).contains(MachineStore.safesFolder)
            if isUsed || !names.contains(Self.unfinishedKey) { throw StoreError.damaged(.key) }
        }
        return false
    }

    package func lock(for command: String, patience: Duration = .seconds(3)) throws -> HomeLock {
        try HomeLock(disk, for: command, patience: patience, on: scheduler)
    }

    package func setUp(name: String, passphrase: Secret, cost: PassphraseCost, boundToChip: Bool = false) throws
        -> (RootSecret, MachineStore)
    {
        var file = KeyFile(cost: cost, binding: boundToChip ? try ChipBinding(to: hardware) : nil)
        try disk.makeFolder(".")
        let lock = try lock(for: "init")
        guard try !isSetUp() else { throw StoreError.alreadySetUp }
        try finishErasing(holding: lock)
        let (root, key) = (RootSecret.random(), try file.wrappingKey(for: passphrase, on: hardware))
        file.put(root, with: GuardNote(name: name, isFresh: false), in: .owner, under: key)
        try disk.writeAndFlush(file.bytes, to: Self.unfinishedKey)
        try disk.writeAndFlush(AttemptLock.newFile, to: AttemptLock.fileName)
        try disk.flush(["."])
        let store = try MachineStore(creatingIn: self, root: root, name: name, lock: lock)
        try disk.rename(Self.unfinishedKey, to: Self.key, replacing: false)
        try disk.flush(["."])
        return (root, store)
    }

    /// Throws if an attempt made now would be refused unjudged.
    package func checkLockout() throws {
        guard try isSetUp() else { throw StoreError.notSetUp }
        _ = try AttemptLock.holding(of: self) { try $0.recordIfOpen() }
    }

    func replaceKeyFile(with file: KeyFile) throws {
        let replaced = try disk.open(Self.key, .update)
        try disk.install(file.bytes, as: Self.key, in: ".", replacing: true)
        // The change has been made; the old bytes are overwritten where the file system allows it.
        if try replaced.isUnlinked() { try? replaced.overwrite() }
    }

    /// Needs no free space, but a power cut may tear it.
    func overwriteKeyFile(with file: KeyFile) throws {
        let stored = try disk.open(Self.key, .update)
        try stored.write(file.bytes, at: 0)
        try stored.flush()
    }

    /// One rename decides it; whoever next looks at the home finishes the work if we are stopped.
    package func erase(holding lock: HomeLock) throws {
        try disk.rename(Self.key, to: Self.erasedKey, replacing: true)
        try disk.flush(["."])
        try finishErasing(holding: lock)
    }

    private func finishErasing(holding lock: HomeLock) throws {
        guard try disk.openIfPresent(Self.key) == nil else { return }
        if try disk.openIfPresent(Self.erasedKey) != nil {
            try disk.flush(["."])
            try disk.open(Self.erasedKey, .update).overwrite()
        }
        try disk.shred(Self.key + ".new", in: ".")
        for folder in try rootFolders() {
            shredHalves(in: "\(folder)/\(MachineStore.safesFolder)")
            try? IntruderFiles(home: self, root: folder).shred()
            try disk.removeTree(folder)
        }
        try disk.removeIfPresent(AttemptLock.fileName)
        try disk.flush(["."])
        try disk.removeIfPresent(Self.erasedKey)
        try disk.flush(["."])
    }

    /// One that cannot be overwritten must not keep the rest from being erased.
    private func shredHalves(in safes: String) {
        for folder in ((try? disk.names(in: safes)) ?? []).map({ "\(safes)/\($0)" }) {
            for name in (try? disk.names(in: folder)) ?? [] where name.hasPrefix(MachineStore.halfPrefix) {
                try? disk.shred(name, in: folder)
            }
        }
    }

    func readKeyFile() throws -> KeyFile {
        try KeyFile(parsing: disk.read(Self.key, .key, atMost: KeyFile.largestSize))
    }

    /// Everything that is named like a root folder.
    func folderNames() throws -> [String] {
        try disk.namesIfPresent(in: ".").filter { Identifier<HomeFolder>(hex: $0) != nil }
    }

    func rootFolders() throws -> [String] { try folderNames().filter(isRootFolder) }

    /// Only if it is plainly ours, in case the home is a folder that holds other things too.
    func isRootFolder(_ name: String) throws -> Bool {
        do {
            return try disk.names(in: name).allSatisfy(MachineStore.ownNames.contains) || hasState(name)
        } catch {
            guard error.isMissing || error.isNotFolder else { throw error }
            return false
        }
    }

    private func hasState(_ folder: String) -> Bool {
        let magic = Array(StoredFile.state.rawValue.utf8)
        return (try? disk.open("\(folder)/\(MachineStore.stateFile)", .read).read(magic.count, at: 0)) == magic
    }
}
