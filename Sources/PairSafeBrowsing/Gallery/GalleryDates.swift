import PairSafe

/// The date that an item is ordered by: when it was taken, if that is known, and otherwise when its file last changed.
package struct GalleryDates: Sendable {
    private struct Read {
        /// What it was given when it was read. If that changes, it is read again.
        let given: GivenDate?
        let date: DateTaken?
    }

    /// By item ID.
    private var read: [String: Read] = [:]

    package init() {}

    /// Of an item that is not read, only what the listing says.
    package func taken(of item: Item) -> DateTaken? {
        if let known = read[item.id], known.given == item.givenDate { return known.date }
        return item.givenDate?.date
    }

    package func unread(among items: [Item]) -> [Item] {
        items.filter { item in !item.isDamaged && read[item.id].map { $0.given != item.givenDate } != false }
    }

    package mutating func learn(_ survey: DateSurvey, of items: [Item]) {
        for item in items { read[item.id] = Read(given: item.givenDate, date: survey.dates[item.id]?.date) }
    }

    /// The oldest first. The partner chooses some times, so any must do.
    package func sorted(_ items: [Item]) -> [Item] {
        items.enumerated().map { index, item in
            let date = taken(of: item) ?? DateTaken(secondsSince1970: item.modified)
            return (date?.number ?? (item.modified < 0 ? 0 : .max), item.modified, index)
        }.sorted(by: <).map { items[$2] }
    }
}
