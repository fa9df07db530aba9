import PairSafe
import PairSafeBrowsing

/// `export`.
struct ExportCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let commands: CommandExporter

    func export(_ arguments: Arguments) async throws -> Bool {
        let choice = try ItemChoice(arguments, in: safe, on: frontEnd)
        guard let shellCommand = arguments.value(of: .toCommand) else {
            return try await export(arguments.operands, choice, isFlat: arguments.has(.flat))
        }
        guard !arguments.has(.album) else { throw PairSafeError.usage("--to-command takes one item, not an album.") }
        guard !arguments.has(.flat) else { throw PairSafeError.usage("--flat is for a folder, not for --to-command.") }
        try await export(arguments.operands, choice, toCommand: shellCommand)
        return true
    }

    private func export(_ words: [Word], _ choice: ItemChoice, isFlat: Bool) async throws -> Bool {
        guard words.count > 1 || choice.filter.narrows, let destination = words.last?.expandingTilde.bytes,
            !destination.isEmpty
        else {
            throw PairSafeError.usage("\"export\" needs NAME... DEST: items, and a folder to write to.")
        }
        guard words.last?.text != "-" else {
            throw PairSafeError.usage(
                "\"export\" writes to a folder, and \"-\" is none. --to-command pipes an item to a program, and ./- names a folder of that name."
            )
        }
        if frontEnd.isInteractive, words.count == 1 { try refuseName(words[0]) }
        guard let items = try await choice.itemsToActOn(named: words.dropLast()) else { return true }
        let report =
            isFlat ? try await safe.exportFlat(items, to: destination) : try await safe.export(items, to: destination)
        let event = JSONEvent(
            "exported",
            ["items": report.exported, "bytes": report.bytes, "skipped": report.skipped, "damaged": report.damaged])
        let rest = tally([(report.skipped, "skipped"), (report.damaged, "damaged")])
        frontEnd.show(Output(event, [summary("Exported", report.exported, bytes: report.bytes, rest: rest)]))
        return report.skipped == 0 && report.damaged == 0
    }

    /// In `export Rome --type jpg` the folder is most likely forgotten, and every picture of the safe would go to "Rome".
    private func refuseName(_ word: Word) throws {
        var tree = try ItemTree(of: safe, naming: [word], for: frontEnd)
        guard !word.has(".", at: 0), !word.has("/", at: 0), (try? tree.nodes(named: word)) != nil else { return }
        throw PairSafeError.usage(
            "\(word.text) is in the safe. Add the folder to write to, or write ./\(word.text) if that is the folder.")
    }

    private func export(_ words: [Word], _ choice: ItemChoice, toCommand command: [UInt8]) async throws {
        guard let items = try await choice.itemsToActOn(named: words) else { return }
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
