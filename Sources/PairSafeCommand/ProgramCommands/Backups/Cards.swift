import PairSafe
import PairSafeSystem

extension Context {
    func printCards() async throws {
        let numbers = invocation.names.isEmpty ? [2, 3] : invocation.names.map { Int($0) ?? 0 }
        let (needed, total) = (numbers[0], numbers.count == 2 ? numbers[1] : 0)
        try RecoveryCode.checkCards(needed: needed, of: total)
        let machine = try await unlock(for: .cards)
        defer { machine.close() }
        guard let code = try machine.recoveryCode() else {
            let reason =
                machine.hasBackupSecret
                ? "Your backups have a passphrase, and only a recovery code can be split. "
                    + "Run \"pairsafe backup FILE --new-code\" first."
                : "There is no recovery code yet. Run \"pairsafe backup FILE\" first."
            throw PairSafeError(.failed, .noCode, reason)
        }
        for card in try code.cards(needed: needed, of: total) {
            frontEnd.show(Self.messages(for: card, of: machine.name))
        }
        frontEnd.show(
            .hint(
                "Give each card to another person, and tell them where the backup is: cards are useless without it. "
                    + "They do not mix with cards made at another time."))
    }

    private static func messages(for card: RecoveryCard, of owner: String) -> [Output] {
        let isForPaper = !BorrowedStream.output.isTerminal
        let picture = QRCode.rows(for: card.text, areBlocksDark: isForPaper) ?? []
        let event = JSONEvent(
            "card",
            [
                "number": card.number, "needed": card.needed, "total": card.total, "set": card.set, "text": card.text,
                "rows": picture,
            ])
        let lines = [
            "pairsafe recovery card \(card.number) of \(card.total), set \(card.set)",
            "Any \(card.needed) cards of this set open the backups of \(owner).",
            "Run \"pairsafe restore FILE\" and type in:", "", "    " + card.text, "",
        ]
        let cut = ["", String(repeating: "- ", count: 30) + "-", ""]
        return [Output(event, lines), Output(nil, picture, tone: .picture), Output(nil, cut)]
    }
}
