import PairSafe
import PairSafeBrowsing
import PairSafeMedia

/// `add` and `capture`.
struct AddCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func add(_ arguments: Arguments) async throws -> Bool {
        let folder = arguments.value(of: .into) ?? []
        guard let name = arguments.value(of: .name) else {
            return try await add(arguments.operands, into: folder, moving: arguments.has(.move))
        }
        guard !arguments.has(.move) else { throw PairSafeError.usage("--move and --name cannot be used together.") }
        try await add(named: OpenSafe.name(name, below: folder), from: arguments.operands)
        return true
    }

    private func add(_ words: [Word], into folder: [UInt8], moving: Bool) async throws -> Bool {
        let paths = try await onOwnThread { try words.flatMap(LocalPaths.expand) }
        let report = try await safe.add(paths, into: folder, moving: moving, summingUp: frontEnd.isInteractive)
        var event = JSONEvent(
            "added",
            ["items": report.added, "bytes": report.bytes, "duplicates": report.duplicates, "skipped": report.skipped])
        if moving { event.add("deleted", report.deleted) }
        let rest = tally([(report.duplicates, "already in the safe"), (report.skipped, "skipped")])
        frontEnd.show(Output(event, [summary("Added", report.added, bytes: report.bytes, rest: rest)]))
        if report.deleted > 0 {
            let warning = "That is not secure erasure: free space, snapshots and backups may keep the content."
            frontEnd.show(.notice("originals-deleted", "Deleted \(counted(report.deleted, "original")). \(warning)"))
        }
        return report.skipped == 0
    }

    private func add(named name: [UInt8], from words: [Word]) async throws {
        guard words.count == 1 else { throw PairSafeError.usage("--name takes one pipe or file: add --name NAME FIFO") }
        let source = try PipeSource(words[0].expandingTilde.bytes, mayBeStandardInput: false)
        frontEnd.show(.saved(try await safe.add(named: name, read: source.read)))
    }

    func capture(_ arguments: Arguments) async throws {
        let kind = try Self.kindOfCapture(arguments.operands.map(\.text))
        let capture = try Capture(kind, from: arguments.value(of: .input).map(readable) ?? Capture.usualInput)
        let name = arguments.value(of: .name) ?? capture.usualName
        if case .video = kind, frontEnd.isInteractive { frontEnd.show(.hint("Recording. Ctrl-C discards it.")) }
        frontEnd.show(.saved(try await capture.record(into: safe, named: name), as: name))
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
}

extension Output {
    static func saved(_ report: AddReport, as name: [UInt8]? = nil) -> Output {
        let event = JSONEvent(
            "added", ["items": report.added, "bytes": report.bytes, "duplicates": report.duplicates, "skipped": 0])
        let what = name.map { "Saved \(readable($0))" } ?? "Added 1 item"
        return Output(event, report.added == 0 ? [] : ["\(what) (\(byteCount(report.bytes)))."])
    }
}
