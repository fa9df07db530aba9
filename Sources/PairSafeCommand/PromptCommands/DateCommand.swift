import PairSafe
import PairSafeBrowsing

/// `date`.
struct DateCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func run(_ arguments: Arguments) async throws {
        let (words, forgets) = (arguments.operands, arguments.has(.forget))
        guard words.count + (arguments.narrowsItems ? 1 : 0) > (forgets ? 0 : 1) else {
            throw PairSafeError.usage("\"date\" needs a date and the items. Usage: \(PromptCommand.date.synopsis)")
        }
        let date = forgets ? nil : try DateTaken(typed: words[0].text)
        let choice = try ItemChoice(arguments, in: safe, on: frontEnd)
        guard var items = try await choice.itemsToActOn(named: forgets ? words : Array(words.dropFirst())) else {
            return
        }
        if forgets { items.removeAll { $0.givenDate == nil } }
        try await safe.setDate(of: items, to: date)
        var event = JSONEvent("dated", ["items": items.count])
        if let date { event.add("taken", date.text) }
        let what = counted(items.count, "item")
        frontEnd.show(
            Output(event, [date.map { "Gave \(what) the date \($0.text)." } ?? "Took back the dates given to \(what)."])
        )
    }
}
