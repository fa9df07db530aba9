import PairSafe

/// Says which of this machine's items a backup does not cover.
struct CoverageReport {
    private static let mostRowsOnScreen: Int = 20

    let backup: CheckedBackup
    let gaps: [BackupGap]
    /// By ID, for the items of an open safe.
    var names: [String: String] = [:]

    /// Outside the prompt all this is news, so that standard output holds only the verdict on the file itself.
    func messages(atPrompt: Bool, isCut: Bool) -> [Output] {
        let tone: Output.Tone = atPrompt ? .result : .news
        var messages: [Output] = []
        for gap in gaps {
            let event = JSONEvent(
                "coverage",
                ["safe": gap.safe, "half": gap.half.rawValue, "uncovered": gap.items.count, "changes": gap.changes])
            messages.append(Output(event, [summary(of: gap)], tone: tone))
            // To list every item would say no more than the summary.
            let rows = backup.isKeysOnly ? 0 : isCut ? Self.mostRowsOnScreen : .max
            messages += gap.items.enumerated().map { row(for: $1, in: gap, isShown: $0 < rows, tone: tone) }
            if rows > 0, gap.items.count > rows { messages.append(.hint("  and \(gap.items.count - rows) more")) }
        }
        if !atPrompt, !backup.isKeysOnly, gaps.contains(where: { !$0.items.isEmpty }) {
            messages.append(.hint("\"backup --check FILE\" at the open safe's prompt gives their names."))
        }
        return messages
    }

    private func summary(of gap: BackupGap) -> String {
        let items = counted(gap.items.count, "item")
        if gap.half == .absent { return "The safe \(gap.safe) is not in it at all, with its \(items)." }
        let rekey = gap.half == .rekeyed ? " A rekey lies between them, so it does not open that safe." : ""
        if backup.isKeysOnly { return "It holds only keys, so it leaves out the \(items) of \(gap.safe)." + rekey }
        let lacks =
            (gap.items.isEmpty ? [] : [items])
            + (gap.changes == 0 ? [] : [counted(gap.changes, "change") + " to names, albums or the trash"])
        if lacks.isEmpty { return "It has every item of \(gap.safe) that is on this machine." + rekey }
        return "Of \(gap.safe), it lacks \(lacks.joined(separator: " and "))." + rekey
    }

    private func row(for item: StoredItem, in gap: BackupGap, isShown: Bool, tone: Output.Tone) -> Output {
        var event = JSONEvent(
            "uncovered", ["safe": gap.safe, "id": item.id, "size": item.size, "arrived": Int(item.arrived)])
        if let name = names[item.id] { event.add("name", name) }
        return Output(event, isShown ? ["  \(localDate(item.arrived))  \(names[item.id] ?? item.id)"] : [], tone: tone)
    }
}
