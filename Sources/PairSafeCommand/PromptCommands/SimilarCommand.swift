import PairSafe
import PairSafeBrowsing
import PairSafeSandbox

/// `similar`.
struct SimilarCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let itemSearch: ItemSearch
    var graphics: GraphicsChoice?

    func similar(_ arguments: Arguments) async throws {
        guard !(arguments.has(.yes) && arguments.has(.list)) else {
            throw PairSafeError.usage("\"similar\" takes --yes or --list, not both.")
        }
        guard !(arguments.has(.each) && (arguments.has(.yes) || arguments.has(.list))) else {
            throw PairSafeError.usage("--each asks about each group, so it goes with neither --yes nor --list.")
        }
        var tree = try ItemTree(of: safe, naming: arguments.operands, for: frontEnd)
        let results = try await itemSearch.similar(
            among: arguments.operands.isEmpty ? tree.items : try tree.select(arguments.operands))
        let spare = results.groups.flatMap { $0.dropFirst().map(\.item) }
        let size = spare.lazy.map(\.size).clampedSum
        if !arguments.has(.each) {
            await frontEnd.page(results.groups.enumerated().flatMap { Self.rows(of: $1, number: $0 + 1) })
        }

        var summary = spare.isEmpty ? "No duplicates were found." : "Found \(counted(results.groups.count, "group"))."
        if !results.undecoded.isEmpty {
            summary += " \(counted(results.undecoded.count, "item")) could not be decoded."
        }
        let event = JSONEvent(
            "similar",
            [
                "groups": results.groups.count, "spare": spare.count, "bytes": size,
                "unreadable": results.undecoded.count,
            ])
        frontEnd.show(
            Output.notices(ofMissing: results.missingPrograms, for: "Some pictures cannot be compared.")
                + Output.notices("unreadable", of: results.undecoded.filter { !$0.reason.isLackOfThisMachine }) {
                    "\($0) was compared only byte for byte."
                }
                + [Output(event, [summary], tone: .news)])
        guard !spare.isEmpty, !arguments.has(.list) else { return }

        if arguments.has(.each) {
            guard let terminal = frontEnd as? TerminalFrontEnd else {
                return try await askAboutEach(of: results.groups)
            }
            return try await review(results, on: terminal)
        }
        if !arguments.has(.yes), await ask(about: results.groups) != .yes {
            return frontEnd.show(.hint("Nothing was changed."))
        }
        try await keepBest(of: results.groups)
    }

    private func review(_ results: SimilarResults, on terminal: TerminalFrontEnd) async throws {
        let (presenter, trash) = (try Presenter(of: safe, on: terminal, choice: graphics), UndoableTrash(of: safe))
        defer { frontEnd.show(trash.count > 0 ? .trashedAfterLooking(trash.count) : .hint("Nothing was changed.")) }
        try await presenter.present(
            GroupReview(of: results, safe: safe, trash: trash, bell: presenter.bell), watcher: presenter.watcher { $0 })
    }

    private func askAboutEach(of groups: [[SimilarResults.Member]]) async throws {
        for (index, group) in groups.enumerated() {
            await frontEnd.page(Self.rows(of: group, number: index + 1))
            switch await ask(about: [group]) {
            case .yes: try await keepBest(of: [group])
            case .no: continue
            default: return frontEnd.show(.hint("Left \(counted(groups.count - index, "group")) undecided."))
            }
        }
    }

    private func ask(about groups: [[SimilarResults.Member]]) async -> Answer {
        let sizes = groups.flatMap { $0.dropFirst().map(\.item.size) }
        let text =
            "Keep the best, and put \(counted(sizes.count, "item")) (\(byteCount(sizes.clampedSum))) in the trash?"
        return await frontEnd.ask(Query(topic: "similar", text: text))
    }

    private func keepBest(of groups: [[SimilarResults.Member]]) async throws {
        let spare = try await SpareCopies.of(groups.map { $0.map(\.item) }, in: safe)
        try await safe.trash(spare)
        frontEnd.show(.trashedAfterLooking(spare.count))
    }

    private static func rows(of group: [SimilarResults.Member], number: Int) -> [Output] {
        let gap = number == 1 ? [] : [Output(nil, [""])]
        return gap
            + group.enumerated().map { index, member in
                let role = member.role(at: index)
                let pixels = member.pixels.map { "  (\($0.width)x\($0.height))" } ?? ""
                return Output.row(for: member.item, prefix: padded(role, to: 6), suffix: pixels) { event in
                    event.add("group", number)
                    event.add("match", role)
                }
            }
    }
}

extension Output {
    static func trashedAfterLooking(_ count: Int) -> Output {
        let text = "Put \(counted(count, "item")) in the trash. \"restore NAME\" takes one out."
        return Output(JSONEvent("trashed", ["items": count]), [text])
    }
}
