import PairSafeCrypto
import PairSafeStore

extension Contents {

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
            partnersDoings.withLock { $0.note(action, named.map(\.name)) }
        }
    }
}
