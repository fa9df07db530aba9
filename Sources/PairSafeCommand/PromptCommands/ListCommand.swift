import PairSafe
import PairSafeBrowsing
import PairSafeMedia

/// `ls`.
struct ListCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func list(_ arguments: Arguments) async throws {
        let filter = try ItemFilter(arguments, partner: safe.partner)
        var listing = ItemRows(partner: safe.partner, isLong: arguments.has(.long), for: frontEnd)
        listing.tree = try ItemTree(of: safe, album: arguments.value(of: .album))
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
        await listing.show(items, on: frontEnd)
    }

    private func datesTaken(of items: [Item]) async throws -> [String: DateTaken] {
        let (dates, failure) = try await ItemFilter.datesTaken(of: items, in: safe)
        if let failure {
            let text = "Some pictures' dates could not be read. \(failure.message)"
            frontEnd.show(.notice("dates-unread", text, tone: .warning))
        }
        return dates
    }

}

extension ItemFilter {
    static let options: [Option] = [.album, .type, .size, .by, .taken, .sort]

    init(_ arguments: Arguments, partner: String) throws {
        self.init()
        func text(_ option: Option) -> String? { arguments.value(of: option).map(readable) }
        album = arguments.value(of: .album)
        types = text(.type)?.lowercased().split(separator: ",").map { String($0.drop { $0 == "." }) } ?? []
        sizes = try text(.size).map(Self.sizes)
        period = try text(.taken).map(Self.period)
        isMine = try text(.by).map { name in
            guard [partner, "you", "me", "partner"].contains(name) else {
                throw PairSafeError.usage("--by takes \"you\" or \"\(partner)\".")
            }
            return name != partner && name != "partner"
        }
        guard let order = Order(rawValue: text(.sort) ?? "name") else {
            throw PairSafeError.usage("--sort takes one of: \(Order.allCases.map(\.rawValue).joined(separator: ", ")).")
        }
        self.order = order
    }
}
