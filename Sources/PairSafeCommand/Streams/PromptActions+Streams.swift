import PairSafe
import PairSafeMedia
import PairSafeSystem

/// The commands for content that is never a file.
extension PromptActions {
    func add(named name: [UInt8], from words: [Word]) async throws {
        guard words.count == 1 else { throw PairSafeError.usage("--name takes one pipe or file: add --name NAME FIFO") }
        let source = try PipeSource(words[0].expandingTilde.bytes, mayBeStandardInput: false)
        show(try await safe.add(named: name, read: source.read))
    }

    func export(_ words: [Word], toCommand command: [UInt8]) async throws {
        var tree = ItemTree(try safe.items())
        let items = try tree.select(words)
        guard words.count == 1, items.count == 1 else {
            throw PairSafeError.usage("--to-command takes one item and no folder: export NAME --to-command 'CMD'")
        }
        let outcome = try await exports.commands.export(items[0], to: command)
        if !outcome.output.isEmpty {
            let text = readable(outcome.output)
            let lines = text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).map(String.init)
            let event = JSONEvent("output", ["text": text, "cut": outcome.isOutputCut])
            let cut = outcome.isOutputCut ? [Output.hint("The rest of the output is not shown.")] : []
            await frontEnd.page([Output(event, lines.last == "" ? lines.dropLast() : lines)] + cut)
        }
        guard outcome.status == 0 else {
            throw PairSafeError(.failed, "command-failed", "The command ended with status \(outcome.status).")
        }
        let event = JSONEvent("exported", ["items": 1, "bytes": items[0].size, "skipped": 0, "damaged": 0])
        frontEnd.show(Output(event, ["Exported 1 item (\(byteCount(items[0].size))) to the command."]))
    }

    func capture(_ arguments: Arguments) async throws {
        let kind = try Self.kindOfCapture(arguments.operands.map(\.text))
        let capture = try Capture(kind, from: arguments.value(of: .input).map(readable) ?? Capture.usualInput)
        let name = arguments.value(of: .name) ?? capture.usualName
        if case .video = kind, frontEnd.isInteractive { frontEnd.show(.hint("Recording. Ctrl-C discards it.")) }
        show(try await capture.record(into: safe, named: name), as: name)
    }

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
            try await safe.add(safe.items().filter { $0.name == name }, toAlbum: album)
        }
        show(report, as: name)
    }

    /// The path that a word gives, and the item that it names: by that path or, as elsewhere, by its base name.
    private func noteTarget(_ word: Word) throws -> (path: [UInt8], item: Item?) {
        let items = try safe.items()
        let path = word.bytes.starts(with: [.dot, .slash]) ? Array(word.bytes.dropFirst(2)) : word.bytes
        if let item = items.first(where: { $0.name == path }) { return (path, item) }
        let alike = items.filter { ItemTree.baseName(of: $0.name) == word.bytes[...] }
        guard alike.count > 1 else { return (path, alike.first) }
        let examples = listed(alike.prefix(3).map { readable($0.name) }, of: alike.count)
        throw PairSafeError(
            .failed, "ambiguous-item",
            "\(word.text) could be \(examples). Give the whole path, or ./\(word.text) for a new note.")
    }

    private static func kindOfCapture(_ words: [String]) throws -> Capture.Kind {
        if words == ["photo"] { return .photo }
        guard words.first == "video" else { throw PairSafeError.usage("Usage: \(PromptCommand.capture.synopsis)") }
        guard let seconds = words.count == 1 ? Capture.usualVideo : Double(words[1]),
            (Capture.shortestVideo...Capture.longestVideo).contains(seconds)
        else {
            throw PairSafeError.usage("A video lasts \(Capture.shortestVideo) to \(Int(Capture.longestVideo)) seconds.")
        }
        return .video(seconds: seconds)
    }

    private static func checked(_ text: [UInt8]) throws -> [UInt8] {
        if NoteText(text) != nil { return text }
        throw PairSafeError(.failed, "limit", "A note is UTF-8 text of at most 64 KiB. Nothing was saved.")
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

    private func show(_ report: AddReport, as name: [UInt8]? = nil) {
        let event = JSONEvent(
            "added", ["items": report.added, "bytes": report.bytes, "duplicates": report.duplicates, "skipped": 0])
        let what = name.map { "Saved \(readable($0))" } ?? "Added 1 item"
        frontEnd.show(Output(event, report.added == 0 ? [] : ["\(what) (\(byteCount(report.bytes)))."]))
    }
}
