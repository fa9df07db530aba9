import PairSafe
import PairSafeBrowsing

extension Context {
    func drop() async throws -> ExitStatus {
        let (paths, name) = (arguments.operands.dropFirst().map(\.bytes), arguments.value(of: .name))
        guard paths.isEmpty == arguments.has(.discard) else {
            throw PairSafeError.usage("\"drop\" needs either paths or --discard. Usage: \(Command.drop.synopsis)")
        }
        guard name == nil ? !paths.contains(PipeSource.standardInput) : paths.count == 1 else {
            throw PairSafeError.usage("A pipe needs a name, and a name takes one pipe or file: drop SAFE - --name NAME")
        }
        let source = try name.map { _ in try PipeSource(paths[0], mayBeStandardInput: true) }
        let machine = try await unlock(for: .drop)
        defer { machine.close() }
        let safe = try machine.safe(named: invocation.names[0], with: invocation.partner)
        if arguments.has(.discard) {
            frontEnd.show(.discarded(try await machine.discardDrops(in: safe)))
            return .done
        }
        let report =
            if let name, let source {
                try await machine.drop(named: name, into: safe, person: person, read: source.read)
            } else {
                try await machine.drop(paths, into: safe, person: person)
            }
        let event = JSONEvent("dropped", ["items": report.added, "bytes": report.bytes, "skipped": report.skipped])
        let rest = report.skipped > 0 ? "; \(report.skipped) skipped." : "."
        frontEnd.show(Output(event, ["Dropped \(counted(report.added, "file")) (\(byteCount(report.bytes)))" + rest]))
        if report.added > 0 {
            frontEnd.show(
                .hint(
                    "Nobody can read a drop until you and \(safe.partner) accept it at an opening. \"pairsafe sync\" copies it to them."
                ))
        }
        return report.skipped == 0 ? .done : .failed
    }
}

extension Output {
    static func discarded(_ count: Int) -> Output {
        Output(JSONEvent("discarded", ["items": count]), ["Discarded \(counted(count, "drop"))."])
    }
}
