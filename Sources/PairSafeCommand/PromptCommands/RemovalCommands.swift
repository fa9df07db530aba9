import PairSafe
import PairSafeBrowsing

/// `rm`, `trash` and `restore`.
struct RemovalCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func trash(_ arguments: Arguments) async throws {
        let (words, choice) = (arguments.operands, try ItemChoice(arguments, in: safe, on: frontEnd))
        if arguments.has(.empty) {
            guard let items = try await choice.itemsToActOn(named: words, in: trashTree()) else { return }
            return try await empty(items, isConfirmed: arguments.has(.yes))
        }
        guard !words.isEmpty || choice.filter.narrows else { return try await listTrash(choice) }
        if let items = try await choice.itemsToActOn(named: words) { try await trash(items) }
    }

    func trash(_ items: [Item]) async throws {
        try await safe.trash(items)
        let text = "Put \(Self.describe(items)) in the trash. \"restore\" undoes that."
        frontEnd.show(Output(JSONEvent("trashed", ["items": items.count]), [text]))
    }

    func restore(_ words: [Word]) async throws {
        var tree = try trashTree()
        let items = try tree.select(words)
        try await safe.restore(items)
        frontEnd.show(Output(JSONEvent("restored", ["items": items.count]), ["Restored \(Self.describe(items))."]))
    }

    /// A script is only told: a question here would take a `yes` that was meant for one of its commands.
    func offerToEmptyTrash() async throws {
        guard try safe.trashedItems().contains(where: \.isDue) else { return }
        try await safe.catchUp()
        guard case let due = try safe.trashedItems().filter(\.isDue), !due.isEmpty else { return }
        let news = "The trash has held \(Self.describe(trashed: due)) for \(TrashedItem.daysKept) days or more."
        guard frontEnd.isInteractive else {
            return frontEnd.show(.notice("trash-due", news + " \"trash --empty\" removes what is there."))
        }
        let question = "\(news) Remove \(due.count == 1 ? "it" : "them") for both of you, for good?"
        guard (try? await frontEnd.confirmRemoval(of: due.count, asking: question, topic: "trash")) != nil else {
            return
        }
        try await empty(due.map(\.item), isConfirmed: true)
    }

    static func describe(_ items: [Item]) -> String {
        items.count == 1
            ? readable(items[0].name) : "\(items.count) items (\(byteCount(items.lazy.map(\.size).clampedSum)))"
    }

    /// With their first names, so that renaming cannot pass an item off as rubbish.
    private static func describe(trashed: [TrashedItem]) -> String {
        let names = trashed.prefix(5).map { entry in
            readable(entry.item.name)
                + (entry.firstName == entry.item.name ? "" : " (added as \(readable(entry.firstName)))")
        }
        return listed(names, of: trashed.count)
    }

    private func trashTree() throws -> ItemTree {
        ItemTree(try safe.trashedItems().map(\.item), listedBy: "trash", for: frontEnd)
    }

    private func empty(_ items: [Item], isConfirmed: Bool) async throws {
        if !isConfirmed, !items.isEmpty {
            let ids = Set(items.map(\.id))
            let trashed = try safe.trashedItems().filter { ids.contains($0.item.id) }
            let question = "Remove \(Self.describe(trashed: trashed)) from the trash, for both of you, for good?"
            try await frontEnd.confirmRemoval(of: items.count, asking: question)
        }
        let removed = try await safe.emptyTrash(of: items)
        frontEnd.show(.removed(removed))
        if removed < items.count {
            frontEnd.show(
                .notice(
                    "changed", "Left \(counted(items.count - removed, "item")) that \(safe.partner) has just changed."))
        }
    }

    private func listTrash(_ choice: ItemChoice) async throws {
        let (trashed, listing) = (try safe.trashedItems(), ItemRows(partner: safe.partner, for: frontEnd))
        if trashed.isEmpty { return frontEnd.show(.hint("The trash is empty.")) }
        let entries = Dictionary(trashed.map { ($0.item.id, $0) }, uniquingKeysWith: { first, _ in first })
        let ordered = try await choice.items(named: [], in: ItemTree(trashed.map(\.item)))
        await frontEnd.page(
            ordered.compactMap { entries[$0.id] }.map { entry in
                let row = listing.row(for: entry.item)
                var event = row.event
                event?.add("trashed", Int(entry.since))
                event?.add("due", entry.isDue)
                return Output(event, row.lines.map { "\(localDate(entry.since))  \($0)" })
            })
    }

    func remove(_ words: [Word], isConfirmed: Bool) async throws {
        var tree = try ItemTree(of: safe, naming: words, for: frontEnd)
        let items = try tree.select(words)
        if !isConfirmed, !items.isEmpty {
            let what = Self.describe(items)
            if frontEnd.isInteractive, !items.contains(where: \.isDamaged) {
                let offer = Query(
                    topic: "trash", text: "Put \(what) in the trash, so that you can change your mind?",
                    usualAnswer: .yes)
                switch await frontEnd.ask(offer) {
                case .yes: return try await trash(items)
                case .no: break
                default: throw PairSafeError.nothingRemoved
                }
            }
            try await frontEnd.confirmRemoval(of: items.count, asking: "Remove \(what) for both of you, for good?")
        }
        try await safe.remove(items)
        frontEnd.show(.removed(items.count))
    }
}
