import PairSafeCrypto
import PairSafeSystem

/// The files of one unlocked machine. It can seal a half but not unseal one: that takes the share key.
package final class MachineStore: Sendable {
    static let safesFolder: String = "safes"
    static let stateFile: String = "state"
    static let ownNames: Set<String> = [
        safesFolder, stateFile, stateFile + ".new", stateFile + ".damaged", IntruderFiles.folderName,
    ]

    package let home: HomeFolder
    let folder: String
    let sharePublicKey: PublicKey
    private let metadataKey: MetadataKey
    private let lock: HomeLock?
    private let current: Monitor<MachineState>
    /// Held while writing, so that readers of the state never wait for the disk.
    private let writing: Monitor<Void>

    var disk: any Disk { home.disk }
    package var state: MachineState { current.withLock { $0 } }

    private init(
        home: HomeFolder, folder: String, metadataKey: MetadataKey, share: PublicKey, lock: HomeLock?,
        state: MachineState?
    ) throws {
        self.home = home
        self.folder = folder
        self.metadataKey = metadataKey
        self.lock = lock
        sharePublicKey = share
        writing = Monitor((), on: home.scheduler)
        let path = "\(folder)/\(Self.stateFile)"
        current = Monitor(
            try state
                ?? MachineState(file: home.disk.read(path, .state, atMost: MachineState.largestFile), key: metadataKey),
            on: home.scheduler)
    }

    convenience init(creatingIn home: HomeFolder, root: RootSecret, name: String, lock: HomeLock) throws {
        try self.init(
            home: home, folder: root.folderName, metadataKey: root.metadataKey, share: root.shareKey.publicKey,
            lock: lock,
            state: MachineState(name: name))
        try disk.makeFolder(folder)
        try update { _ in }
        try disk.flush(["."])
    }

    /// Without a lock, the store only reads.
    package convenience init(home: HomeFolder, root: RootSecret, lock: HomeLock?) throws {
        try self.init(
            home: home, folder: root.folderName, metadataKey: root.metadataKey, share: root.shareKey.publicKey,
            lock: lock,
            state: nil)
        if lock != nil { try recover() }
    }

    /// The same machine as it is on the disk now.
    package func reopened(holding lock: HomeLock?) throws -> MachineStore {
        let store = try MachineStore(
            home: home, folder: folder, metadataKey: metadataKey, share: sharePublicKey, lock: lock, state: nil)
        if lock != nil { try store.recover() }
        return store
    }

    package func requireLock() throws(StoreError) -> HomeLock {
        guard let lock else { throw .readOnly }
        return lock
    }

    /// Changes the state durably. If this throws, the state in memory is as it was.
    @discardableResult
    package func update<Result>(_ change: (inout MachineState) throws -> Result) throws -> Result {
        _ = try requireLock()
        return try writing.withLock { _ in
            var changed = state
            let result = try change(&changed)
            try changed.checkLimits()
            let file = changed.file(key: metadataKey)
            // A state that we could not read back would lock its owner out of every safe.
            _ = try MachineState(file: file, key: metadataKey)
            try disk.install(file, as: Self.stateFile, in: folder, replacing: true)
            current.withLock { $0 = changed }
            return result
        }
    }

    package func items(of safe: SafeID) throws -> ItemStore {
        try ItemStore(
            disk: disk, folder: folder(of: safe), key: metadataKey.ledgerKey(of: safe), capacity: home.capacity,
            lock: lock, on: home.scheduler)
    }

    /// Call before `items(of:)`, never while its result is in use. Without the lock it only looks, at any time.
    package func inbox(of safe: SafeID) throws -> Inbox {
        if lock == nil { return try Inbox(reading: drops(in: safe), key: metadataKey.inboxKey(of: safe)) }
        try disk.makeFolder("\(folder(of: safe))/\(Inbox.folderName)")
        try disk.flush([folder(of: safe)])
        return try Inbox(drops: drops(in: safe), key: metadataKey.inboxKey(of: safe)) { try items(of: safe) }
    }

    /// Only for a store without the lock to look at: whoever changes drops goes through `inbox(of:)`.
    package func drops(in safe: SafeID) throws -> ItemStore {
        try ItemStore(
            disk: disk, folder: "\(folder(of: safe))/\(Inbox.folderName)", key: metadataKey.inboxKey(of: safe),
            hasTwins: false, lock: lock, on: home.scheduler)
    }

    /// Call before removing items without the inbox at hand: an acceptance that was cut short can be finished only
    /// while its item is held. A failure is ignored, so that a full disk does not stand in the way of a removal.
    package func finishAcceptingDrop(in safe: SafeID) {
        if hasDrops(in: safe) { _ = try? inbox(of: safe) }
    }

    /// True once there has been a drop, even if only its removal is left.
    package func hasInbox(in safe: SafeID) -> Bool {
        (try? disk.names(in: folder(of: safe)).contains(Inbox.folderName)) == true
    }

    /// True if drops of our own wait that release 1 could not open.
    package func hasNewerDrops(in safe: KnownSafe, halves: [(epoch: Epoch, half: Half)]) throws -> Bool {
        guard hasDrops(in: safe.id), case let inbox = try inbox(of: safe.id) else { return false }
        return inbox.ids(droppedBy: safe.side).contains { id in
            halves.contains { epoch, half in
                (try? inbox.seal(ofOwn: id, safe: safe.id, epoch: epoch))?.droppersShare(half: half, safe: safe.id)
                    != nil
            }
        }
    }

    package func hasDrops(in safe: SafeID) -> Bool {
        (try? disk.namesIfPresent(in: "\(folder(of: safe))/\(Inbox.folderName)/items").isEmpty) == false
    }

    /// The halves go first, so that a crash leaves no way into the safe; running it again finishes the job.
    package func destroy(_ safes: [SafeID], alsoChanging change: (inout MachineState) -> Void = { _ in }) throws {
        _ = try requireLock()
        for safe in safes { try shredHalves(of: safe, keeping: []) }
        func bury(in state: inout MachineState) {
            for safe in safes { state.bury(safe, on: home.scheduler.date) }
            change(&state)
        }
        do {
            try update(bury)
        } catch let error as SystemError where error.isDiskFull {
            for safe in safes { try disk.removeTree(folder(of: safe)) }
            try update(bury)
        }
        for safe in safes { try disk.removeTree(folder(of: safe)) }
    }

    func folder(of safe: SafeID) -> String { "\(folder)/\(Self.safesFolder)/\(safe.hex)" }

    /// A folder that the state does not know is left alone: the state may be an old copy.
    private func recover() throws {
        // A killed command may have renamed the key file or the state into place without flushing.
        try disk.flush([".", folder])
        let present = Set(try disk.namesIfPresent(in: "\(folder)/\(Self.safesFolder)"))
        for tombstone in state.tombstones where present.contains(tombstone.safe.hex) {
            try shredHalves(of: tombstone.safe, keeping: [])
            try disk.removeTree(folder(of: tombstone.safe))
        }
    }
}
