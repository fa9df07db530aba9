import PairSafeCrypto
import PairSafeSystem

/// An unlock under way: the passphrase was right. It gives out the root only once any PIN was right too.
package struct Admission: Sendable {
    /// Removing the items of a wiped root must not make a duress secret much slower than a real one.
    private static let longestSweep: Duration = .milliseconds(500)

    private let home: HomeFolder
    private let slot: KeyFile.Slot
    private var root: RootSecret
    /// A duress PIN puts a new root under it.
    private let wrappingKey: WrappingKey
    package private(set) var needsPIN: Bool
    private var hasSwept: Bool

    /// With `unlocked`, only that machine's passphrase is right. That of the other root counts and looks like any
    /// wrong one, while a duress passphrase does what it always does.
    package static func judging(_ passphrase: Secret, at home: HomeFolder, for unlocked: MachineStore? = nil) throws
        -> Admission
    {
        guard try home.isSetUp() else { throw StoreError.notSetUp }
        return try AttemptLock.holding(of: home) { attemptLock in
            let file = try home.readKeyFile()
            try file.binding?.requireSameChip(home.hardware)
            return try attemptLock.attempt(orThrow: .wrongPassphrase) { () -> Admission? in
                let key = try file.wrappingKey(for: passphrase, on: home.hardware)
                guard let (slot, content) = file.open(with: key) else { return nil }
                if slot == .duress {
                    let note = try file.note(of: .owner, under: NoteKey(content))
                    let root = try home.wipe(file, for: nil, leaving: note, under: key)
                    home.removeBuriedFolders(waitingAtMost: longestSweep)
                    return Admission(
                        home: home, slot: .owner, root: root, wrappingKey: key, needsPIN: note.pins != nil,
                        hasSwept: true)
                }
                let root = RootSecret(content)
                if let unlocked, unlocked.folder != root.folderName { return nil }
                let needsPIN = try file.note(of: slot, under: root.noteKey).pins != nil
                return Admission(
                    home: home, slot: slot, root: root, wrappingKey: key, needsPIN: needsPIN, hasSwept: false)
            }
        }
    }

    /// False once a duress secret has put another root in that machine's place.
    package func leads(to store: MachineStore) -> Bool { store.folder == root.folderName }

    package func judging(pin: Secret) throws -> Admission {
        try AttemptLock.holding(of: home) { attemptLock in
            let file = try home.readKeyFile()
            var note = try file.note(of: slot, under: root.noteKey)
            var next = self
            next.needsPIN = false
            if let pins = note.pins {
                try attemptLock.attempt(orThrow: .guarded(.wrongPIN)) { () -> Void? in
                    guard let match = try pins.match(pin, on: home.hardware) else { return nil }
                    guard match == .duress else { return () }
                    note.pins?.promoteDuress()
                    next.root = try home.wipe(file, for: slot == .decoy ? root : nil, leaving: note, under: wrappingKey)
                    home.removeBuriedFolders(waitingAtMost: Self.longestSweep)
                    next.hasSwept = true
                    return ()
                }
            }
            return next
        }
    }

    /// Without a command, the home is not held. The failures are forgotten only once nothing else can go wrong.
    /// `whenStateIsLost` lets a restore go on with an empty state, and is called once that is in place.
    package func enter(for command: String?, whenStateIsLost: (() -> Void)? = nil) throws -> (
        RootSecret, KeySlotEditor, MachineStore, failures: AttemptHistory
    ) {
        guard !needsPIN else { throw StoreError.guarded(.pinNeeded) }
        let lock = try command.map { try home.lock(for: $0) }
        return try AttemptLock.holding(of: home) { attemptLock in
            var file = try home.readKeyFile()
            let note = try file.note(of: slot, under: root.noteKey)
            if !hasSwept { home.removeBuriedFolders(waitingAtMost: Self.longestSweep) }
            if note.isFresh { try home.makeFolder(of: root, in: slot, recordingIn: &file) }
            let store: MachineStore
            do {
                store = try MachineStore(home: home, root: root, lock: lock)
            } catch StoreError.damaged(.state) where whenStateIsLost != nil && lock != nil {
                try DamagedHome(home).replaceState(of: root, owner: note.name)
                whenStateIsLost?()
                store = try MachineStore(home: home, root: root, lock: lock)
            }
            // A decoy whose owner has moved away would otherwise never be rid of a strike.
            let isAlone = try home.folderNames().allSatisfy { $0 == root.folderName }
            let failures = try attemptLock.takeFailures(
                asDecoy: slot == .decoy, resettingLockout: slot == .owner || isAlone)
            return (root, KeySlotEditor(home: home, slot: slot, root: root), store, failures)
        }
    }
}
