import PairSafe
import PairSafeBrowsing

/// `search`.
struct SearchCommand {
    private static let mostFailuresNamed: Int = 5

    let safe: OpenSafe
    let frontEnd: any FrontEnd
    let itemSearch: ItemSearch

    func search(_ arguments: Arguments) async throws {
        guard let terms = SearchTerms(arguments.operands.map(\.bytes)) else {
            throw PairSafeError.usage("\"search\" needs a word to look for.")
        }
        guard [Option.wait, .now, .names].count(where: arguments.has) <= 1 else {
            throw PairSafeError.usage("\"search\" takes only one of --wait, --now and --names.")
        }
        // A person wants an answer at once, and a script one that does not depend on the moment.
        let waits = arguments.has(.wait) || !(frontEnd.isInteractive || arguments.has(.now))
        let results = try await itemSearch.search(
            terms, reach: arguments.has(.names) ? .names : waits ? .everything : .whatIsRead)
        await frontEnd.page(
            results.matches.map { item, context in
                Output.row(for: item, lines: context.isEmpty ? [] : ["         " + context]) {
                    $0.add("context", context)
                }
            })
        frontEnd.show(Self.remarks(on: results))
        if let refusal = results.refusal { throw refusal }
    }

    private static func remarks(on results: SearchResults) -> [Output] {
        let (found, unread, failures) = (results.matches.count, results.unread, results.failures)
        var summary = found == 0 ? "Nothing was found." : "Found \(counted(found, "item"))."
        if unread > 0 {
            summary += " \(counted(unread, "item")) \(unread == 1 ? "is" : "are") not yet read"
            summary += results.refusal == nil && results.missingPrograms.isEmpty ? "; --wait waits for that." : "."
        }
        if !failures.isEmpty { summary += " \(counted(failures.count, "item")) could not be read." }
        if results.cutShort > 0 { summary += " Of \(counted(results.cutShort, "long item")), only a part is read." }
        let event = JSONEvent(
            "searched", ["items": found, "unread": unread, "unreadable": failures.count, "partial": results.cutShort])
        return Output.notices(ofMissing: results.missingPrograms, for: "Some text cannot be read.")
            + failures.prefix(mostFailuresNamed).map {
                .notice("unreadable", "The text of \(readable($0.item.name)) was not read. \($0.reason.message)")
            } + [Output(event, [summary], tone: .news)]
    }

}
