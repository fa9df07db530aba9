import PairSafe
import PairSafeBrowsing

/// `export`.
struct ExportCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let commands: CommandExporter

    func export(_ arguments: Arguments) async throws -> Bool {
        guard let shellCommand = arguments.value(of: .toCommand) else {
            return try await export(arguments.operands, album: arguments.value(of: .album))
        }
        guard !arguments.has(.album) else { throw PairSafeError.usage("--to-command takes one item, not an album.") }
        try await export(arguments.operands, toCommand: shellCommand)
        return true
    }

    private func export(_ words: [Word], album: [UInt8]?) async throws -> Bool {
        guard words.count > 1 || album != nil, let destination = words.last?.expandingTilde.bytes, !destination.isEmpty
        else {
            throw PairSafeError.usage("\"export\" needs NAME... DEST: items, and a folder to write to.")
        }
        guard words.last?.text != "-" else {
            throw PairSafeError.usage(
                "\"export\" writes to a folder, and \"-\" is none. --to-command pipes an item to a program, and ./- names a folder of that name."
            )
        }
        var tree = try ItemTree(of: safe, album: album)
        let items = words.count == 1 ? tree.items : try tree.select(words.dropLast())
        let report = try await safe.export(items, to: destination)
        let event = JSONEvent(
            "exported",
            ["items": report.exported, "bytes": report.bytes, "skipped": report.skipped, "damaged": report.damaged])
        let rest = tally([(report.skipped, "skipped"), (report.damaged, "damaged")])
        frontEnd.show(Output(event, [summary("Exported", report.exported, bytes: report.bytes, rest: rest)]))
        return report.skipped == 0 && report.damaged == 0
    }

    private func export(_ words: [Word], toCommand command: [UInt8]) async throws {
        var tree = try ItemTree(of: safe)
        let items = try tree.select(words)
        guard words.count == 1, items.count == 1 else {
            throw PairSafeError.usage("--to-command takes one item and no folder: export NAME --to-command 'CMD'")
        }
        let outcome = try await commands.export(items[0], to: command)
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
}
