import PairSafe
import PairSafeBrowsing

/// `search`.
struct SearchCommand {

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
        let choice = try ItemChoice(arguments, in: safe, on: frontEnd)
        let chosen = ItemFilter.options.contains(where: arguments.has) ? try await choice.items(named: []) : nil
        if chosen?.isEmpty == true, choice.filter.narrows {
            frontEnd.show(.notice("no-match", "No item is like that, so none was searched."))
        }
        let results = try await itemSearch.search(
            terms, reach: arguments.has(.names) ? .names : waits ? .everything : .whatIsRead, among: chosen)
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
            "searched",
            [
                "items": found, "unread": unread, "unreadable": failures.count, "partial": results.cutShort,
                "unknown": results.unknown.count,
            ])
        let unknown =
            "Of \(counted(results.unknown.count, "item")) of no known kind, only the name was searched: \(someNames(of: results.unknown))."
        return Output.notices(ofMissing: results.missingPrograms, for: "Some text cannot be read.")
            + Output.notices("unreadable", of: failures) { "The text of \($0) was not read." }
            + [Output(event, [summary], tone: .news)]
            + (results.unknown.isEmpty ? [] : [.notice("unknown-kind", unknown)])
    }
}
