import PairSafe

/// What there is to say about one item. The values are not escaped.
package struct ItemDetails {
    package let facts: [(label: String, value: String)]

    /// `kind` is what showing the item has revealed, such as "JPEG 4032x3024", or empty. `date` spells seconds since 1970.
    package init(
        of item: Item, kind: String, survey: DateSurvey?, with others: [Item], partner: String, date: (Int64) -> String
    ) {
        let turns = ["", "a quarter to the right", "upside down", "a quarter to the left"]
        facts = [
            ("Name", readable(item.name)),
            ("With", others.map { readable(Array(ItemTree.baseName(of: $0.name))) }.joined(separator: ", ")),
            ("Kind", kind),
            ("Length", survey?.milliseconds[item.id].map(clockTime(milliseconds:)) ?? ""),
            ("Size", byteCount(item.size) + (item.size < 1_000 ? "" : " (\(item.size) bytes)")),
            ("Taken", survey?.dates[item.id].map { "\($0.date.text) (\($0.source.rawValue))" } ?? ""),
            ("Changed", date(item.modified)),
            ("Added", "\(date(item.added)) by \(item.isMine ? "you" : partner)"),
            ("Albums", item.albums.map(readable).joined(separator: ", ")), ("Turned", turns[item.quarterTurns & 3]),
            ("ID", item.id),
        ].filter { !$0.1.isEmpty }
    }
}
