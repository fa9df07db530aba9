import Glibc
import PairSafe

/// Chooses entries of the log by person, action and date.
package struct LogFilter: Sendable {
    package static let actions: [LogEntry.Action] = [
        .opened, .added, .read, .exported, .exportAllowed, .mounted, .renamed, .trashed, .restored, .removed,
        .discarded, .rekeyed, .refused, .policy,
    ]
    /// The commands that lead to each action, and what else people call it.
    private static let otherWords: [String: LogEntry.Action] = [
        "open": .opened, "add": .added, "export": .exported, "mount": .mounted, "rename": .renamed, "mv": .renamed,
        "trash": .trashed, "restore": .restored, "remove": .removed, "rm": .removed, "rekey": .rekeyed,
        "refusal": .refused, "refusals": .refused, "rule": .policy, "rules": .policy,
    ]

    package var actor: LogEntry.Actor?
    /// Empty for all.
    package var actions: Set<LogEntry.Action> = []
    /// As `ItemFilter.period` gives it, in this machine's time zone.
    package var period: ClosedRange<Int>?

    package init() { tzset() }

    /// "read,exported".
    package static func actions(_ text: String) throws -> [LogEntry.Action] {
        try text.lowercased().split(separator: ",", omittingEmptySubsequences: false).map { part in
            let word = part.filter { !$0.isWhitespace }
            guard let action = LogEntry.Action(rawValue: word) ?? otherWords[word] else {
                let all = actions.map(\.rawValue).joined(separator: ", ")
                throw PairSafeError.usage("The log has no action \"\(word)\". --action takes any of: \(all).")
            }
            return action
        }
    }

    package func passes(_ entry: LogEntry) -> Bool {
        (actor == nil || actor == entry.actor) && (actions.isEmpty || actions.contains(entry.action))
            && period?.contains(Self.number(of: entry.date)) != false
    }

    /// The digits of the local year, month and day, and zeros for the time.
    private static func number(of date: Int64) -> Int {
        var (time, parts) = (time_t(clamping: date), tm())
        guard localtime_r(&time, &parts) != nil, (0..<8000).contains(parts.tm_year) else { return 0 }
        return ((Int(parts.tm_year + 1900) * 100 + Int(parts.tm_mon + 1)) * 100 + Int(parts.tm_mday)) * 1_000_000
    }
}
