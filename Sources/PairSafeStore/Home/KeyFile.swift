import PairSafeCrypto

/// The root secrets under their passphrases. What is unused holds random bytes, so every key file looks alike.
package struct KeyFile {
    package enum Slot: UInt8, CaseIterable, Sendable {
        case owner
        /// Holds the owner's note key, and no root: a duress passphrase never gives a way to the halves.
        case duress
        case decoy
    }

    static let largestSize: Int = 4096
    private static let noteSize: Int = GuardNote.size + NoteKey.envelopeOverhead
    private static let graveCount: Int = 4

    let cost: PassphraseCost
    private let salt: [UInt8]
    /// The slots of others are sealed over it, so a change of one slot keeps the version that the file has.
    private var prefix: [UInt8] = StoredFile.key.prefix
    /// Changing it voids every slot.
    var binding: ChipBinding?
    private var slots: [[UInt8]] = Slot.allCases.map { _ in randomBytes(RootSecret.wrappedSize) }
    private var notes: [[UInt8]] = [randomBytes(noteSize), randomBytes(noteSize)]
    private var graves: [[UInt8]] = (0..<graveCount).map { _ in randomBytes(Digest.size) }

    /// Opens to nothing yet.
    package init(cost: PassphraseCost, binding: ChipBinding? = nil) {
        self.cost = cost
        self.binding = binding
        salt = randomBytes(PassphraseCost.saltSize)
    }

    package init(parsing bytes: [UInt8]) throws(StoreError) {
        self = try StoredFile.key.parse(bytes) { reader in
            let file = try KeyFile(from: &reader)
            guard try reader.bytes(Digest.size) == Digest.of(bytes.dropLast(Digest.size)) else { throw EncodingFault() }
            return file
        }
        prefix = StoredFile.prefix(of: bytes)
    }

    private init(from reader: inout ByteReader) throws {
        cost = try PassphraseCost(from: &reader)
        let isBound = try reader.flag()
        salt = try reader.bytes(PassphraseCost.saltSize)
        binding = isBound ? try ChipBinding(from: &reader) : nil
        slots = try slots.map { try reader.bytes($0.count) }
        notes = try notes.map { try reader.bytes($0.count) }
        graves = try graves.map { try reader.bytes($0.count) }
    }

    package var bytes: [UInt8] {
        let body = header + Array((slots + notes + graves).joined())
        return body + Digest.of(body)
    }

    /// The one slow step of an attempt.
    func stretch(_ passphrase: Secret, on hardware: any Hardware) throws -> WrappingKey {
        try hardware.stretch(passphrase, salt: salt, cost: cost)
    }

    func bind(_ stretched: WrappingKey, on hardware: any Hardware) throws -> WrappingKey {
        try binding?.bind(stretched, on: hardware) ?? stretched
    }

    package func wrappingKey(for passphrase: Secret, on hardware: any Hardware) throws -> WrappingKey {
        try bind(stretch(passphrase, on: hardware), on: hardware)
    }

    /// Tries every slot, so the time taken does not show which are in use.
    package func open(with key: WrappingKey) -> (slot: Slot, content: Secret)? {
        let opened = Slot.allCases.compactMap { slot -> (slot: Slot, content: Secret)? in
            let content: RootSecret? = try? key.unwrap(slots[Int(slot.rawValue)], header: header + [slot.rawValue])
            return content.map { (slot, $0.secret) }
        }
        return opened.first
    }

    package mutating func put(_ content: Secret, in slot: Slot, under key: WrappingKey) {
        slots[Int(slot.rawValue)] = key.wrap(RootSecret(content), header: header + [slot.rawValue])
    }

    package mutating func put(_ root: RootSecret, with note: GuardNote, in slot: Slot, under key: WrappingKey) {
        put(root.secret, in: slot, under: key)
        put(note, of: slot, under: root.noteKey)
    }

    mutating func clear(_ slot: Slot) {
        slots[Int(slot.rawValue)] = randomBytes(RootSecret.wrappedSize)
        if slot != .duress { notes[slot.noteIndex] = randomBytes(Self.noteSize) }
    }

    mutating func clearSlotsKeepingNotes() { slots = slots.map { randomBytes($0.count) } }

    package func note(of slot: Slot, under key: NoteKey) throws(StoreError) -> GuardNote {
        guard let bytes = try? key.open(notes[slot.noteIndex][...], header: prefix + [slot.rawValue]),
            let note = try? GuardNote(parsing: bytes)
        else { throw .damaged(.key) }
        return note
    }

    mutating func put(_ note: GuardNote, of slot: Slot, under key: NoteKey) {
        notes[slot.noteIndex] = key.seal(note.bytes, header: prefix + [slot.rawValue])
    }

    /// True if no slot leads to this root folder any more, and anyone may remove it.
    func isBuried(_ folder: String) -> Bool { graves.contains(Self.grave(of: folder)) }

    /// Replaces the graves, so `folders` must include those that are buried and still there.
    mutating func bury(only folders: [String]) {
        let unused = graves.map { randomBytes($0.count) }
        graves = Array((folders.map(Self.grave) + unused).prefix(Self.graveCount))
    }

    private var header: [UInt8] {
        ByteWriter.build {
            $0.bytes(prefix)
            cost.write(to: &$0)
            $0.flag(binding != nil)
            $0.bytes(salt)
            $0.bytes(binding?.bytes ?? [])
        }
    }

    private static func grave(of folder: String) -> [UInt8] { Digest.of(Label.grave.bytes + folder.utf8) }
}

extension KeyFile.Slot {
    fileprivate var noteIndex: Int { self == .decoy ? 1 : 0 }

}
