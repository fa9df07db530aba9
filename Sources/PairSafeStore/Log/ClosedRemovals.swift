import PairSafeCrypto
import PairSafeSystem

/// Who removed which items while there was no key to the log. It holds no names, and the next opening empties it into
/// the log.
package struct ClosedRemovals: Sendable {
    package struct Note: Equatable, Sendable {
        package let item: ItemID
        package let isByPartner: Bool

        func write(to writer: inout ByteWriter) {
            writer.identifier(item)
            writer.flag(isByPartner)
        }
    }

    private static let notesPerBlock: Int = 1024

    private let items: ItemStore
    private var path: String { "\(items.folder)/log.removals" }

    package init(of items: ItemStore) { self.items = items }

    /// Like `ItemStore.remove`, and notes who it was.
    @discardableResult
    package func remove(_ ids: [ItemID], byPartner: Bool) throws -> [SetEntry] {
        let stored = items.look { index in Set(ids.filter { [.held, .missing].contains(index.standing(of: $0)) }) }
        let removals = try items.remove(ids)
        note(removals.map(\.id).filter(stored.contains), byPartner: byPartner)
        return removals
    }

    /// A full disk must not stand in the way of a removal. Without its note, the log shows it as by one of the two.
    package func note(_ ids: [ItemID], byPartner: Bool) {
        let notes = ids.filter { !$0.isRecord }.map { Note(item: $0, isByPartner: byPartner) }
        guard !notes.isEmpty, let file = try? items.disk.open(path, .update), let size = try? file.size() else {
            return
        }
        let blocks = notes.pieces(of: Self.notesPerBlock).flatMap { piece in
            let plaintext = ByteWriter.build { $0.list(piece) { $1.write(to: &$0) } }
            return BlockFile.block(items.key.seal(plaintext, header: StoredFile.log.prefix))
        }
        let isNew = size < StoredFile.prefixSize
        try? file.write(isNew ? StoredFile.log.prefix + blocks : blocks, at: isNew ? 0 : size)
        try? file.flush()
    }

    /// Nil if there is no such file.
    package func notes() throws -> [Note]? {
        guard let file = try items.disk.openIfPresent(path) else { return nil }
        var notes: [Note] = []
        _ = try BlockFile(file: file).scan { sealed, _ in
            let found = try? Self.notes(in: items.key.open(sealed[...], header: StoredFile.log.prefix))
            notes += found ?? []
            return found != nil
        }
        return notes
    }

    package func clear() throws { try items.disk.removeIfPresent(path) }

    static func notes(in plaintext: [UInt8]) throws -> [Note] {
        try ByteReader.parse(plaintext[...]) { reader in
            try reader.list(atMost: notesPerBlock) { Note(item: try $0.identifier(), isByPartner: try $0.flag()) }
        }
    }
}
