import PairSafe
import PairSafeBrowsing

/// `import`.
struct ImportCommand {
    /// Only the person at the terminal decides on reads: `--allow` speaks of the partner's requests.
    private struct Typist: Person {
        let frontEnd: any FrontEnd

        func notify(_ event: Event) {}
        func answer(_ question: Question) async -> Answer { await frontEnd.ask(Query(question)) }
    }

    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func run(_ arguments: Arguments) async throws -> Bool {
        if arguments.has(.forget) { return try await forget(arguments) }
        guard !arguments.operands.isEmpty else {
            throw PairSafeError.usage("\"import\" needs a file or folder. Usage: \(PromptCommand.import.synopsis)")
        }
        let paths = try await onOwnThread { try arguments.operands.flatMap(LocalPaths.expand) }
        let options = ImportOptions(
            folder: arguments.value(of: .into) ?? [], album: arguments.value(of: .album),
            takesDiscarded: arguments.has(.again))
        let report = try await safe.importFiles(
            paths, options: options, guide: ExportGuide(),
            asking: frontEnd.isInteractive ? Typist(frontEnd: frontEnd) : nil)
        frontEnd.show(Self.output(for: report))
        return report.skipped == 0
    }

    private func forget(_ arguments: Arguments) async throws -> Bool {
        guard arguments.operands.isEmpty, ![.into, .album, .again].contains(where: arguments.has) else {
            throw PairSafeError.usage("--forget stands alone: import --forget. Nothing was erased.")
        }
        let erased = try await safe.forgetImports()
        let text =
            erased
            ? "Erased this machine's memory of imports. What was removed can now come in again. Backups keep their copies."
            : "This machine remembers no imports in this safe."
        frontEnd.show(Output(JSONEvent("forgotten", ["erased": erased]), [text]))
        return true
    }

    private static func output(for report: ImportReport) -> Output {
        let event = JSONEvent(
            "imported",
            [
                "items": report.imported, "bytes": report.bytes, "duplicates": report.present,
                "trashed": report.trashed, "removed": report.removed, "ignored": report.ignored,
                "skipped": report.skipped, "renamed": report.renamed, "uncompared": report.uncompared,
                "sidecars": report.sidecars, "unmatched": report.unmatched,
            ])
        let rest = tally([
            (report.present, "already in the safe"), (report.trashed, "in the trash"),
            (report.removed, "removed earlier"),
            (report.ignored, "system \(report.ignored == 1 ? "file" : "files") ignored"),
            (report.sidecars, report.sidecars == 1 ? "sidecar read" : "sidecars read"), (report.skipped, "skipped"),
        ])
        var lines = [summary("Imported", report.imported, bytes: report.bytes, rest: rest)]
        if report.trashed + report.removed > 0 { lines.append("--again also brings in what was trashed or removed.") }
        if report.unmatched > 0 {
            lines.append(
                "The export describes \(counted(report.unmatched, "file")) that it does not hold. If it has more parts, import them all in one command."
            )
        }
        if report.renamed > 0 {
            lines.append("Gave a number to \(counted(report.renamed, "file")) whose name was taken.")
        }
        if report.uncompared > 0 {
            lines.append(
                "\(counted(report.uncompared, "file")) may now be in the safe twice: items of the same size were not read. "
                    + "\"similar\" finds copies.")
        }
        return Output(event, lines)
    }
}
