import PairSafe
import PairSafeMedia

/// `ls`.
extension PromptActions {
    private static let rowsAtOnce: Int = 1024

    func list(_ arguments: Arguments) async throws {
        let filter = try ItemFilter(arguments, partner: safe.partner)
        var listing = listing(isLong: arguments.has(.long))
        listing.tree = ItemTree(try items(in: arguments.value(of: .album)))
        if listing.tree.items.isEmpty, arguments.operands.isEmpty {
            return frontEnd.show(.hint("The safe is empty. \"add PATH\" puts files in."))
        }
        let isFiltered = ItemFilter.options.contains(where: arguments.has)
        if frontEnd.isInteractive, !arguments.has(.recursive), !isFiltered {
            return await frontEnd.page(try listing.oneLevel(of: arguments.operands))
        }
        var items = try listing.everyDepth(of: arguments.operands)
        if isFiltered {
            items = items.filter(filter.passes)
            if filter.needsDates { listing.dates = try await datesTaken(of: items) }
            items = filter.arranged(items, dates: listing.dates ?? [:])
            if items.isEmpty { frontEnd.show(.hint("No item is like that.")) }
        }
        await show(items, as: listing)
    }

    func listing(isLong: Bool = false) -> ItemRows {
        let isJSON = (frontEnd as? ScriptFrontEnd)?.isJSON == true
        return ItemRows(tree: ItemTree([]), partner: safe.partner, isLong: isLong, form: isJSON ? .json : .text)
    }

    /// A script gets a long list in parts, so that the rows are never all in memory.
    func show(_ items: [Item], as listing: ItemRows) async {
        let step = frontEnd.isInteractive ? max(items.count, 1) : Self.rowsAtOnce
        for start in stride(from: 0, to: items.count, by: step) {
            await frontEnd.page(items[start...].prefix(step).map(listing.row(for:)))
        }
    }

    private func datesTaken(of items: [Item]) async throws -> [String: DateTaken] {
        let pictures = items.filter { item in
            !item.isDamaged && (ItemType(ofName: item.name) == .picture || ItemType.ending(of: item.name).isEmpty)
        }
        let (dates, failure) = try await safe.readInBulk { [safe] reading in
            let reader = try DateReader(of: pictures, in: safe, during: reading)
            return (reader.dates, reader.failure)
        }
        if let failure {
            let text = "Some pictures' dates could not be read. \(failure.message)"
            frontEnd.show(.notice("dates-unread", text, tone: .warning))
        }
        return dates
    }
}
