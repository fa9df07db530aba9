import PairSafeCrypto
import PairSafeSystem

/// Making and ending one root while the key file stays. The caller holds the door.
extension HomeFolder {
    /// One write puts an empty machine in the place of a decoy's root or, with nil, of every root.
    func wipe(_ old: KeyFile, for decoy: RootSecret?, leaving note: GuardNote, under key: WrappingKey) throws
        -> RootSecret
    {
        var file = old
        if decoy == nil { for slot in KeyFile.Slot.allCases { file.clear(slot) } }
        // A folder that cannot be read must not hold up the wipe.
        let folders = try decoy.map { [$0.folderName] } ?? folderNames().filter { (try? isRootFolder($0)) == true }
        try bury(folders, in: &file)
        let (root, fresh) = (RootSecret.random(), GuardNote(name: note.name, isFresh: true, pins: note.pins))
        file.put(root, with: fresh, in: decoy == nil ? .owner : .decoy, under: key)
        do {
            try replaceKeyFile(with: file)
        } catch  where decoy == nil {
            // A full disk must not save the halves. A torn write would harm only what is meant to go.
            try overwriteKeyFile(with: file)
        } catch let error as SystemError where error.isDiskFull {
            // A decoy may not risk tearing the owner's slot, so it makes room instead.
            try remove(folders)
            try replaceKeyFile(with: file)
        }
        return root
    }

    func bury(_ folders: [String], in file: inout KeyFile) throws {
        let earlier = try folderNames().filter { file.isBuried($0) && !folders.contains($0) }
        file.bury(only: folders + earlier)
    }

    /// The root folders in use, but for this one.
    func folders(besides own: String, in file: KeyFile) throws -> [String] {
        try rootFolders().filter { $0 != own && !file.isBuried($0) }
    }

    /// Gives a root whose note is fresh its empty state.
    func makeFolder(of root: RootSecret, in slot: KeyFile.Slot, recordingIn file: inout KeyFile) throws {
        var note = try file.note(of: slot, under: root.noteKey)
        let state = MachineState(name: note.name).file(key: root.metadataKey)
        // A killed command may have renamed the key file into place without flushing.
        try disk.flush(["."])
        try disk.makeFolder(root.folderName)
        // The note may come from an old copy of the key file, and the state be long in use.
        if try !disk.names(in: root.folderName).contains(MachineStore.stateFile) {
            try disk.install(state, as: MachineStore.stateFile, in: root.folderName, replacing: false)
        }
        try disk.flush([root.folderName, "."])
        note.isFresh = false
        file.put(note, of: slot, under: root.noteKey)
        try replaceKeyFile(with: file)
    }

    func removeBuriedFolders() throws { try remove(buriedFolders()) }

    /// The work goes on for as long as the process lives, and the next unlock takes up the rest.
    func removeBuriedFolders(waitingAtMost patience: Duration) {
        guard let folders = try? buriedFolders(), !folders.isEmpty else { return }
        let isDone = Monitor(false, on: scheduler)
        scheduler.spawn("sweep") {
            try? remove(folders)
            isDone.update { $0 = true }
        }
        _ = isDone.wait(until: scheduler.now + patience) { $0 ? true : nil }
    }

    private func buriedFolders() throws -> [String] { try folderNames().filter(readKeyFile().isBuried) }

    private func remove(_ folders: [String]) throws {
        guard !folders.isEmpty else { return }
        // A power cut must not bring back a slot whose folder is gone.
        try disk.flush(["."])
        for safes in folders.map({ "\($0)/\(MachineStore.safesFolder)" }) {
            for safe in try disk.namesIfPresent(in: safes).map({ "\(safes)/\($0)" }) {
                let halves = ((try? disk.names(in: safe)) ?? []).filter { $0.hasPrefix(MachineStore.halfPrefix) }
                for half in halves { try disk.shred(half, in: safe) }
            }
        }
        for folder in folders { try? IntruderFiles(home: self, root: folder).shred() }
        for folder in folders { try disk.removeTree(folder) }
        try disk.flush(["."])
    }
}
