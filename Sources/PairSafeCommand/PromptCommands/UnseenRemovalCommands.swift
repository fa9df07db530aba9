import PairSafe
import PairSafeBrowsing

/// `ls`, `restore` and `rm` with `--removed`, and the question at an opening: what becomes of items that were removed
/// out of this person's sight.
struct UnseenRemovalCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func perform(_ command: PromptCommand, _ arguments: Arguments) async throws -> Bool {
        var tree = ItemTree(try await safe.unseenRemovals(), listedBy: "ls --removed", for: frontEnd)
        let items = arguments.operands.isEmpty ? tree.items : try tree.select(arguments.operands)
        if items.isEmpty { frontEnd.show(.hint("No removed item is kept on this machine.")) }
        switch command {
        case .restore:
            return try await bringBack(items)
        case .rm:
            if !arguments.has(.yes), !items.isEmpty {
                try await frontEnd.confirmRemoval(
                    of: items.count, asking: "Delete \(RemovalCommands.describe(items)) for both of you, for good?")
            }
            frontEnd.show(.removed(try await safe.confirmRemoval(of: items)))
        default:
            let listing = ItemRows(tree: tree, partner: safe.partner, isLong: arguments.has(.long))
            await frontEnd.page(try filtered(items, by: arguments).map(listing.row(for:)))
        }
        return true
    }

    /// A removed item cannot be read before it is back, so neither can its date.
    private func filtered(_ items: [Item], by arguments: Arguments) throws -> [Item] {
        var filter = try ItemFilter(arguments, partner: safe.partner, you: safe.personsName)
        if filter.needsDates {
            let text = "The dates of removed pictures cannot be read, so this list does not go by them."
            frontEnd.show(.notice("dates-unread", text, tone: .warning))
            filter.period = nil
        }
        let passing = filter.arranged(items.filter(filter.passes), survey: nil)
        if passing.isEmpty, !items.isEmpty { frontEnd.show(.hint("No item is like that.")) }
        return passing
    }

    /// A script has had the library's notice. A question would take a `yes` that was meant for one of its commands.
    func offer() async throws {
        guard frontEnd.isInteractive, case let items = try await safe.unseenRemovals(), !items.isEmpty else { return }
        let them = items.count == 1 ? "it" : "them"
        let text = "A no deletes \(RemovalCommands.describe(items)) for good. Bring \(them) back?"
        switch await frontEnd.ask(Query(topic: "restore", text: text, usualAnswer: .undecided)) {
        case .yes: _ = try await bringBack(items)
        case .no: frontEnd.show(.removed(try await safe.confirmRemoval(of: items)))
        default: break
        }
    }

    private func bringBack(_ items: [Item]) async throws -> Bool {
        let report = try await safe.bringBack(items)
        let rest = tally([
            (report.duplicates, "already in the safe"), (report.skipped, "skipped"),
            (items.count - report.added - report.duplicates - report.skipped, "left to \(safe.partner)"),
        ])
        frontEnd.show(
            Output(
                JSONEvent("revived", ["items": report.added, "bytes": report.bytes]),
                ["Brought back \(counted(report.added, "item"))" + (rest.isEmpty ? "." : "; \(rest).")]))
        return report.skipped == 0
    }
}
