import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// `note`.
struct NoteCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func note(_ words: [Word]) async throws {
        let (typed, old) = try noteTarget(words[0])
        let name = old?.name ?? typed
        let start = try await onOwnThread { try text(of: old) }
        guard let start else {
            throw PairSafeError(.failed, "not-a-note", "\(readable(name)) is not a short text, so it was not replaced.")
        }
        let bytes =
            if words.count > 1 { try Self.checked(words[1].bytes) } else {
                try await typedText(from: start, of: readable(name))
            }
        // Someone who gave neither the whole path nor saw the text may have meant a new note.
        let unseen = words.count > 1 && name != typed && bytes != start.bytes ? old : nil
        if let unseen {
            try await safe.trash([unseen])
            frontEnd.show(.notice("earlier-in-trash", "The earlier text of \(readable(name)) is in the trash."))
        }
        let rest = Monitor(bytes[...], on: SystemScheduler())
        let report = try await safe.add(named: name, replacing: unseen == nil ? old : nil) { buffer, _ in
            rest.withLock { rest in
                let part = rest.prefix(buffer.count)
                buffer.copyBytes(from: part)
                rest = rest.dropFirst(part.count)
                return part.count
            }
        }
        for album in unseen?.albums ?? [] {
            try await safe.add(safe.items([.path(name)]).filter { $0.name == name }, toAlbum: album)
        }
        frontEnd.show(.saved(report, as: name))
    }

    /// The path that a word gives, and the item that it names: by that path or, as elsewhere, by its base name.
    private func noteTarget(_ word: Word) throws -> (path: [UInt8], item: Item?) {
        let path = word.bytes.starts(with: [.dot, .slash]) ? Array(word.bytes.dropFirst(2)) : word.bytes
        let items = try safe.items([.path(path), .baseName(word.bytes)])
        if let item = items.first(where: { $0.name == path }) { return (path, item) }
        let alike = items.filter { ItemTree.baseName(of: $0.name) == word.bytes[...] }
        guard alike.count > 1 else { return (path, alike.first) }
        let examples = listed(alike.prefix(3).map { readable($0.name) }, of: alike.count)
        throw PairSafeError(
            .failed, "ambiguous-item",
            "\(word.text) could be \(examples). Give the whole path, or ./\(word.text) for a new note.")
    }

    private static func checked(_ text: [UInt8]) throws -> [UInt8] {
        if NoteText(text) != nil { return text }
        throw PairSafeError(.failed, .limit, "A note is UTF-8 text of at most 64 KiB. Nothing was saved.")
    }

    private func text(of item: Item?) throws -> NoteText? {
        guard let item else { return NoteText([]) }
        guard item.size <= NoteText.mostBytes else { return nil }
        var bytes = [UInt8](repeating: 0, count: item.size)
        _ = try bytes.withUnsafeMutableBytes { try safe.reader(of: item).read(into: $0, at: 0) }
        return NoteText(bytes)
    }

    private func typedText(from start: NoteText, of name: String) async throws -> [UInt8] {
        guard let terminal = frontEnd as? TerminalFrontEnd else {
            throw PairSafeError.usage("In a script the text follows the name: note NAME $'one line\\nanother\\n'")
        }
        guard let bytes = await NoteEditor(safe: safe, name: name, text: start).edit(on: terminal) else {
            throw PairSafeError(.cancelled, "cancelled", "The note was not saved.")
        }
        return bytes
    }

}
