import PairSafeCrypto
import PairSafeStore

/// What the partner has done to items since our person was last told: a few names, and a count, for each action.
typealias Doings = [LogLine.Action: (names: [[UInt8]], count: Int)]

extension Contents {
    private static let mostNamed: Int = 5

    /// Runs `change`, which lists these records, and logs what it did to their items.
    func logging(_ records: [ItemID], by actor: LogEntry.Actor, _ change: () -> Void) {
        let records = records.filter { $0.isRecord && [.name, .trash].contains($0.recordKind) }
        guard !records.isEmpty else { return change() }
        let before = catalog.look { shelves in records.map(shelves.arrangement.payload(inPlaceOf:)) }
        change()
        var done: [LogLine.Action: [Logbook.Named]] = [:]
        catalog.look { shelves in
            for (record, old) in zip(records, before) {
                guard let item = shelves.arrangement.item(of: record), let name = shelves.name(of: item)
                else { continue }
                let (new, isTrashed) = (
                    shelves.arrangement.payload(inPlaceOf: record), shelves.arrangement.trashed(item) != nil
                )
                guard record.recordKind == .name ? new != old : isTrashed != (old == Arrangement.inTrash) else {
                    continue
                }
                done[record.recordKind == .name ? .renamed : isTrashed ? .trashed : .restored, default: []].append(
                    (item, name))
            }
        }
        for (action, named) in done.sorted(by: { $0.key.rawValue < $1.key.rawValue }) {
            log.note(action, by: actor, named)
            guard actor == .partner else { continue }
            partnersDoings.withLock { doings in
                let (names, count) = doings[action] ?? ([], 0)
                doings[action] = (Array((names + named.map(\.name)).prefix(Self.mostNamed)), count + named.count)
            }
        }
    }
}

extension Visit {
    func tellOfPartnersDoings() {
        let doings = contents.partnersDoings.withLock { doings in
            defer { doings = [:] }
            return doings
        }
        guard lockReason == nil else { return }
        for (action, (names, count)) in doings.sorted(by: { $0.key.rawValue < $1.key.rawValue }) {
            let what = listed(names.map(readable), of: count)
            let text =
                action == .renamed
                ? "moved \(counted(count, "item")) to \(what)"
                : action == .trashed ? "put \(what) in the trash" : "restored \(what)"
            attendant.notice("organised", "\(partner) \(text).")
        }
    }
}
