import PairSafe

/// `inbox`.
struct InboxCommand {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func inbox(_ arguments: Arguments) async throws {
        let (words, drops) = (arguments.operands.map(\.text), try safe.drops())
        switch words.first {
        case nil:
            await frontEnd.page(drops.map(row(for:)))
            let advice = "Names show once you both accept: \"inbox accept\"."
            frontEnd.show(.hint(drops.isEmpty ? "The inbox is empty." : advice))
        case "accept" where words.count == 1:
            try await safe.acceptDrops()
            try await safe.sync()
            frontEnd.show(.notice("inbox-empty", "The inbox is empty.", tone: .result))
        case "discard":
            try await discard(
                words.count == 1 ? drops.filter(\.isMine) : Self.select(words.dropFirst(), among: drops),
                isConfirmed: arguments.has(.yes))
        default:
            throw PairSafeError.usage("Usage: \(PromptCommand.inbox.synopsis)")
        }
    }

    private func discard(_ drops: [Drop], isConfirmed: Bool) async throws {
        if !isConfirmed, !drops.isEmpty, drops.allSatisfy(\.isMine) {
            let query = Query(topic: "remove", text: "Discard \(counted(drops.count, "drop")) of yours, for good?")
            guard await frontEnd.ask(query) == .yes else {
                throw PairSafeError(.refused, "not-confirmed", "Nothing was discarded.")
            }
        }
        try await safe.discard(drops)
        frontEnd.show(.discarded(drops.count))
    }

    private static func select(_ words: ArraySlice<String>, among drops: [Drop]) throws -> [Drop] {
        let chosen = try words.map { word in
            let matches = word.count < 4 ? [] : drops.filter { $0.id.hasPrefix(word.lowercased()) }
            guard matches.count == 1 else {
                throw PairSafeError(
                    .failed, "no-such-drop", "\(word) does not start the ID of one drop. \"inbox\" shows them.")
            }
            return matches[0]
        }
        return drops.filter(chosen.contains)
    }

    private func row(for drop: Drop) -> Output {
        let event = JSONEvent(
            "drop", ["id": drop.id, "size": drop.size, "dropped": Int(drop.dropped), "mine": drop.isMine])
        let who = drop.isMine ? "you" : safe.partner
        return Output(
            event,
            ["\(drop.id.prefix(12))  \(localDate(drop.dropped))  \(padded(byteCount(drop.size), to: 7))  from \(who)"])
    }

}
