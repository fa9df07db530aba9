import PairSafeCrypto

package typealias NoteKey = Key<GuardNote>

/// One root's guards. It is sealed inside the key file, so that one write changes a root and its guards together.
package struct GuardNote: Equatable, Sendable {
    package static let size: Int = 256

    /// The root's folder is still to be made.
    package var isFresh: Bool
    package let name: String
    package var hasDuressPassphrase: Bool = false
    package var hasDecoy: Bool = false
    package var pins: PINHashes?

    package init(name: String, isFresh: Bool, pins: PINHashes? = nil) {
        self.name = name
        self.isFresh = isFresh
        self.pins = pins
    }

    package init(parsing bytes: [UInt8]) throws {
        guard bytes.count == Self.size else { throw EncodingFault() }
        self = try ByteReader.parse(bytes[...]) { reader in
            let isFresh = try reader.flag()
            var note = GuardNote(name: try reader.name(), isFresh: isFresh)
            note.hasDuressPassphrase = try reader.flag()
            note.hasDecoy = try reader.flag()
            note.pins = try reader.optional(PINHashes.init(from:))
            try reader.padding()
            return note
        }
    }

    package var bytes: [UInt8] {
        ByteWriter.build { writer in
            writer.flag(isFresh)
            writer.text(name)
            writer.flag(hasDuressPassphrase)
            writer.flag(hasDecoy)
            writer.optional(pins) { $1.write(to: &$0) }
            writer.pad(toMultipleOf: Self.size)
        }
    }
}

extension RootSecret {
    package var noteKey: NoteKey { NoteKey(deriving: secret, .note) }
}
