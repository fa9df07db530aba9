import PairSafeCrypto
import PairSafeStore

extension ItemSet {

    /// Runs `change`, which lists these records, and logs what it did to their items.
    func logging(_ records: [ItemID], by actor: LogEntry.Actor, _ change: () -> Void) {
        let records = records.filter { [.name, .trash].contains($0.record?.kind) }
        guard !records.isEmpty else { return change() }
        let before = catalog.look { catalog in records.map(catalog.edits.payload(inPlaceOf:)) }
        change()
        var done: [LogLine.Action: [Logbook.Named]] = [:]
        catalog.look { catalog in
            for (record, old) in zip(records, before) {
                guard let item = catalog.edits.item(of: record), let name = catalog.name(of: item)
                else { continue }
                let (new, isTrashed) = (
                    catalog.edits.payload(inPlaceOf: record), catalog.edits.trashed(item) != nil
                )
                guard record.record?.kind == .name ? new != old : isTrashed != (old == ItemEdits.inTrash) else {
                    continue
                }
                done[record.record?.kind == .name ? .renamed : isTrashed ? .trashed : .restored, default: []].append(
                    (item, name))
            }
        }
        for (action, named) in done.sorted(by: { $0.key.rawValue < $1.key.rawValue }) {
            log.note(action, by: actor, named)
            guard actor == .partner else { continue }
            partnerChanges.withLock { $0.note(action, named.map(\.name)) }
        }
    }
}
