import PairSafe
import PairSafeBrowsing

/// `ls`.
struct ListCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func list(_ arguments: Arguments) async throws {
        let choice = try ItemChoice(arguments, in: safe, on: frontEnd)
        var listing = ItemRows(partner: safe.partner, isLong: arguments.has(.long), for: frontEnd)
        listing.tree = try choice.tree(naming: arguments.operands)
        if listing.tree.items.isEmpty, arguments.operands.isEmpty {
            return frontEnd.show(.hint("The safe is empty. \"add PATH\" puts files in."))
        }
        let isFiltered = ItemFilter.options.contains(where: arguments.has)
        if frontEnd.isInteractive, !arguments.has(.recursive), !isFiltered {
            return await frontEnd.page(try listing.oneLevel(of: arguments.operands))
        }
        let (items, dates) = try await choice.itemsAndDates(named: arguments.operands, in: listing.tree)
        if isFiltered, items.isEmpty { frontEnd.show(.hint("No item is like that.")) }
        listing.dates = dates
        await listing.show(items, on: frontEnd)
    }
}
