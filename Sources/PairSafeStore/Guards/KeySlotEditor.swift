import PairSafeCrypto

/// An unlocked root's place in the key file, and every change that it may make there.
///
/// A decoy writes only its own slot and note. Where the owner would write elsewhere, it goes through the same steps and
/// gives the same answers, and its note remembers what it claimed.
package struct KeySlotEditor: Sendable {
    /// Kept here so that it is wiped with the right to change the guards.
    package let intruderKey: AgreementKey
    private let home: HomeFolder
    private let slot: KeyFile.Slot
    private let key: NoteKey
    private let folder: String

    package init(home: HomeFolder, slot: KeyFile.Slot, root: RootSecret) {
        self.home = home
        self.slot = slot
        key = root.noteKey
        intruderKey = root.intruderKey
        folder = root.folderName
    }

    private var isOwner: Bool { slot == .owner }

    package func note() throws -> GuardNote { try home.readKeyFile().note(of: slot, under: key) }

    /// True once a duress secret or a move has ended this root. A key file that cannot be read proves nothing.
    package var isVacated: Bool {
        guard let file = try? home.readKeyFile() else { return false }
        return (try? file.note(of: slot, under: key)) == nil
    }

    package func changePassphrase(from old: Secret, to new: Secret) throws {
        try change { file, _, attemptLock in
            let root = try ownRoot(in: file, under: file.wrappingKey(for: old, on: home.hardware))
            if !isOwner { try attemptLock.countUnseenGuess() }
            let newKey = try file.wrappingKey(for: new, on: home.hardware)
            guard file.open(with: newKey)?.slot ?? slot == slot else { throw StoreError.guarded(.passphraseTaken) }
            file.put(root, in: slot, under: newKey)
        }
    }

    /// Nil removes the duress PIN too.
    package func setPIN(_ pin: Secret?) throws {
        try change { file, note, _ in
            guard let pin else {
                note.pins = nil
                return
            }
            var pins = note.pins ?? PINHashes(cost: file.cost)
            try pins.set(.pin, to: pin, on: home.hardware)
            note.pins = pins
        }
    }

    package func setDuressPIN(_ pin: Secret?) throws {
        try change { _, note, _ in
            guard let pin else { return note.pins?.clearDuress() ?? () }
            guard note.pins != nil else { throw StoreError.guarded(.noPIN) }
            try note.pins?.set(.duress, to: pin, on: home.hardware)
        }
    }

    /// Takes the PINs that a move brings, unless there are some already. Returns whether they now hold.
    package func adopt(_ pins: PINHashes) throws -> Bool {
        if let own = try note().pins { return own == pins }
        try change { _, note, _ in note.pins = pins }
        return true
    }

    package func setDuressPassphrase(_ passphrase: Secret?) throws {
        try change { file, note, _ in
            note.hasDuressPassphrase = passphrase != nil
            let newKey = try passphrase.map { try unusedKey(for: $0, toPutIn: .duress, of: file) }
            guard isOwner else { return }
            if let newKey { file.put(key.secret, in: .duress, under: newKey) } else { file.clear(.duress) }
        }
    }

    package func setDecoy(_ passphrase: Secret) throws {
        let root = RootSecret.random()
        try change { file, note, _ in
            guard !note.hasDecoy else { throw StoreError.guarded(.decoyExists) }
            note.hasDecoy = true
            let newKey = try unusedKey(for: passphrase, toPutIn: .decoy, of: file)
            if isOwner { file.put(root, with: GuardNote(name: note.name, isFresh: true), in: .decoy, under: newKey) }
        } then: { file in
            if isOwner { try home.makeFolder(of: root, in: .decoy, recordingIn: &file) }
        }
    }

    package func clearDecoy() throws {
        try change { file, note, _ in
            defer { note.hasDecoy = false }
            guard isOwner else { return }
            file.clear(.decoy)
            if note.hasDecoy { try home.bury(home.folders(besides: folder, in: file), in: &file) }
        }
        try home.removeBuriedFolders()
    }

    /// `others` are the duress passphrase and the decoy's, where set, in any order.
    package func setBinding(toChip: Bool, passphrase: Secret, others: [Secret]) throws {
        try change { file, note, _ in
            let (old, hardware) = (file, home.hardware)
            var new = old
            new.binding = toChip ? try ChipBinding(to: hardware) : nil
            new.clearSlotsKeepingNotes()
            var missing: Set<KeyFile.Slot> = note.hasDuressPassphrase ? [.duress] : []
            if note.hasDecoy { missing.insert(.decoy) }
            let claimed = missing.count
            for (index, secret) in ([passphrase] + others).enumerated() {
                let stretched = try old.stretch(secret, on: hardware)
                let (oldKey, newKey) = try (old.bind(stretched, on: hardware), new.bind(stretched, on: hardware))
                if index == 0 { _ = try ownRoot(in: old, under: oldKey) }
                guard let (slot, content) = old.open(with: oldKey) else { continue }
                new.put(content, in: slot, under: newKey)
                missing.remove(slot)
            }
            // What a decoy's guesses opened must not show.
            guard isOwner ? missing.isEmpty : others.count >= claimed else {
                throw StoreError.guarded(.passphraseMissing)
            }
            if isOwner { file = new }
        }
    }

    /// Ends this root, key slot first. Only an owner who has no decoy takes the key file along.
    package func erase(holding lock: HomeLock) throws {
        try AttemptLock.holding(of: home) { _ in
            var file = try home.readKeyFile()
            let hasDecoy = try file.note(of: slot, under: key).hasDecoy
            if isOwner, !hasDecoy, try home.folders(besides: folder, in: file).isEmpty {
                return try home.erase(holding: lock)
            }
            file.clear(slot)
            if isOwner { file.clear(.duress) }
            try home.bury([folder], in: &file)
            try home.replaceKeyFile(with: file)
        }
        if try home.isSetUp() { try home.removeBuriedFolders() }
    }

    /// Reads the key file anew, since a duress secret may have replaced this root meanwhile.
    private func change(
        _ body: (inout KeyFile, inout GuardNote, AttemptLock) throws -> Void,
        then finish: (inout KeyFile) throws -> Void = { _ in }
    ) throws {
        try AttemptLock.holding(of: home) { attemptLock in
            var file = try home.readKeyFile()
            var note = try file.note(of: slot, under: key)
            try body(&file, &note, attemptLock)
            file.put(note, of: slot, under: key)
            try home.replaceKeyFile(with: file)
            try finish(&file)
        }
    }

    private func ownRoot(in file: KeyFile, under key: WrappingKey) throws -> Secret {
        guard let opened = file.open(with: key), opened.slot == slot else { throw StoreError.wrongPassphrase }
        return opened.content
    }

    /// A decoy is refused only its own passphrase: any other refusal would confirm a guess.
    private func unusedKey(for passphrase: Secret, toPutIn target: KeyFile.Slot, of file: KeyFile) throws -> WrappingKey
    {
        let newKey = try file.wrappingKey(for: passphrase, on: home.hardware)
        guard let taken = file.open(with: newKey)?.slot, taken == slot || (isOwner && taken != target) else {
            return newKey
        }
        throw StoreError.guarded(.passphraseTaken)
    }
}
