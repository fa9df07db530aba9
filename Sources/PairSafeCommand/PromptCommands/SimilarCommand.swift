import PairSafe
import PairSafeBrowsing

/// `similar`.
struct SimilarCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let itemSearch: ItemSearch

    func similar(_ arguments: Arguments) async throws {
        guard !(arguments.has(.yes) && arguments.has(.list)) else {
            throw PairSafeError.usage("\"similar\" takes --yes or --list, not both.")
        }
        var tree = try ItemTree(of: safe)
        let results = try await itemSearch.similar(
            among: arguments.operands.isEmpty ? tree.items : try tree.select(arguments.operands))
        let spare = results.groups.flatMap { $0.dropFirst().map(\.item) }
        let size = spare.lazy.map(\.size).clampedSum
        await frontEnd.page(results.groups.enumerated().flatMap { Self.rows(of: $1, number: $0 + 1) })

        var summary = spare.isEmpty ? "No duplicates were found." : "Found \(counted(results.groups.count, "group"))."
        if results.undecoded > 0 { summary += " \(counted(results.undecoded, "item")) could not be decoded." }
        let event = JSONEvent(
            "similar",
            ["groups": results.groups.count, "spare": spare.count, "bytes": size, "unreadable": results.undecoded])
        frontEnd.show(
            Output.notices(ofMissing: results.missingPrograms, for: "Some pictures cannot be compared.")
                + [Output(event, [summary], tone: .news)])
        guard !spare.isEmpty, !arguments.has(.list) else { return }

        if !arguments.has(.yes) {
            let text = "Keep the best, and put \(counted(spare.count, "item")) (\(byteCount(size))) in the trash?"
            guard await frontEnd.ask(Query(topic: "similar", text: text)) == .yes else {
                return frontEnd.show(.hint("Nothing was changed."))
            }
        }
        try await keepBest(of: results.groups)
    }

    private func keepBest(of groups: [[SimilarResults.Member]]) async throws {
        // While the question was open, the partner may have thrown away the very one that was to stay.
        let present = Set(try safe.items().lazy.map(\.id))
        let spare = groups.filter { present.contains($0[0].item.id) }.flatMap { $0.dropFirst().map(\.item) }
            .filter { present.contains($0.id) }
        try await safe.trash(spare)
        let text = "Put \(counted(spare.count, "item")) in the trash. \"restore NAME\" takes one out."
        frontEnd.show(Output(JSONEvent("trashed", ["items": spare.count]), [text]))
    }

    private static func rows(of group: [SimilarResults.Member], number: Int) -> [Output] {
        let gap = number == 1 ? [] : [Output(nil, [""])]
        return gap
            + group.enumerated().map { index, member in
                let role = index == 0 ? "best" : member.isExact ? "exact" : "near"
                let pixels = member.pixels.map { "  (\($0.width)x\($0.height))" } ?? ""
                return Output.row(for: member.item, prefix: padded(role, to: 6), suffix: pixels) { event in
                    event.add("group", number)
                    event.add("match", role)
                }
            }
    }

}
