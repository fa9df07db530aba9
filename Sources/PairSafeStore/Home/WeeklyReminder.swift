/// When the person was last reminded of their backup. The date is in the name of an empty file.
package struct WeeklyReminder {
    private static let prefix: String = "reminded-"
    private static let week: Int64 = 7 * 24 * 60 * 60

    private let store: MachineStore

    package init(in store: MachineStore) { self.store = store }

    /// True at most once in a week. A date far ahead, from a clock that was wrong, does not silence it.
    package func takeTurn(on date: Int64) -> Bool {
        let names = ((try? store.disk.names(in: store.folder)) ?? []).filter { $0.hasPrefix(Self.prefix) }
        let dates = names.compactMap { Int64($0.dropFirst(Self.prefix.count)) }
        if dates.contains(where: { $0 > date - Self.week && $0 < date + Self.week }) { return false }
        // Failing to remember costs only a repeat.
        for name in names { try? store.disk.remove("\(store.folder)/\(name)") }
        _ = try? store.disk.open("\(store.folder)/\(Self.prefix)\(date)", .update)
        return true
    }
}
