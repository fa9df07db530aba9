@testable import PairSafe

/// What the two people of a history have tried, seen and been told, and whether the outcome does them justice.
/// Items go by their base names, which never change.
final class Deeds {
    /// Where an item is.
    struct Place: Equatable {
        let path: String
        let isTrashed: Bool

        func value(of aspect: Aspect) -> String { aspect == .path ? path : String(isTrashed) }
    }

    enum Aspect: CaseIterable { case path, trash }

    final class Change {
        let side: Int
        let aspect: Aspect
        let value: String
        let start: Duration
        /// When it was reported as done.
        var done: Duration?

        init(side: Int, aspect: Aspect, value: String, start: Duration) {
            (self.side, self.aspect, self.value, self.start) = (side, aspect, value, start)
        }

        /// True unless this one was over before the other began.
        func mayFollow(_ other: Change) -> Bool { aspect == other.aspect && done.map { $0 >= other.start } ?? true }
    }

    var added: Set<String> = []
    /// Removals that were reported as done.
    var removed: Set<String> = []
    /// Removals that began. One without a place was chosen by its ID, or by its name among the removed.
    private(set) var choices: [String: [(side: Int, seen: Place?)]] = [:]
    private var changes: [String: [Change]] = [:]
    private var news: [(side: Int, at: Duration, text: String)] = []
    /// The versions of the one note, by their sizes: those reported as saved, and those that someone began to replace.
    var savedVersions: Set<Int> = []
    var replacedVersions: Set<Int> = []

    func choose(_ name: String, by side: Int, seeing place: Place?) { choices[name, default: []].append((side, place)) }

    func begin(_ aspect: Aspect, of name: String, to value: String, by side: Int, at start: Duration) -> Change {
        let change = Change(side: side, aspect: aspect, value: value, start: start)
        changes[name, default: []].append(change)
        return change
    }

    func hear(_ event: Event, by side: Int, at time: Duration) {
        if case .notice(let code, let text) = event, ["organised", "overruled"].contains(code) {
            news.append((side, time, text))
        }
    }

    /// `kept` are removed items that a machine can still bring back.
    func judge(places: [String: Place], kept: Set<String>, versions: Set<Int>) throws {
        try require(removed.isDisjoint(with: places.keys), "back: \(removed.intersection(places.keys))")
        for name in added.subtracting(places.keys).sorted() {
            try require(choices[name] != nil, "gone: \(name)")
            try require(kept.contains(name) || wasChosenKnowingly(name), "destroyed on a stale view: \(name)")
        }
        for (name, place) in places.sorted(by: { $0.key < $1.key }) {
            for change in changes[name] ?? [] where change.done != nil && place.value(of: change.aspect) != change.value
            {
                try require(
                    isReplacedOrTold(change, of: name),
                    "silently undone: \(change.aspect) of \(name) to \(change.value)")
            }
        }
        let lost = savedVersions.subtracting(replacedVersions).subtracting(versions)
        try require(lost.isEmpty && !versions.isEmpty, "versions of the note are gone: \(lost)")
    }

    private func wasChosenKnowingly(_ name: String) -> Bool {
        let all = changes[name] ?? []
        // Nobody is owed a say in the removal of what they left in the trash.
        let mayLieInTrash = all.contains { trashing in
            trashing.aspect == .trash && trashing.value == "true"
                && !all.contains {
                    $0.aspect == .trash && $0.value == "false" && $0.done != nil
                        && $0.start > trashing.done ?? .seconds(1 << 40)
                }
        }
        return mayLieInTrash
            || (choices[name] ?? []).contains { side, seen in
                guard let seen else { return true }
                return all.filter { $0.side != side && $0.done != nil }.allSatisfy { change in
                    all.contains { $0.mayFollow(change) && $0.value == seen.value(of: change.aspect) }
                }
            }
    }

    private func isReplacedOrTold(_ change: Change, of name: String) -> Bool {
        let told = news.filter { $0.at >= change.start && $0.text.contains(name) }
        let isReplaced = (changes[name] ?? []).contains { other in
            // A command that was under way counts as later if the first change reached it before it ended.
            let isLater =
                other.start >= change.done ?? .zero
                || told.contains { $0.side == other.side && $0.at >= other.start && $0.at <= other.done ?? $0.at }
            return other.aspect == change.aspect && other.value != change.value && isLater
        }
        return isReplaced || told.contains { $0.side == change.side }
    }
}
