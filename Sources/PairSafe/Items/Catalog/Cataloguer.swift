import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// Keeps the catalog in step with the stored files, and logs what records do to their items.
struct Cataloguer: Sendable {
    let catalog: Catalog
    let partnerChanges: PartnerChanges
    private let state: Monitor<CatalogState>
    private let store: ItemStore
    private let keys: any KeySource
    private let log: Logbook

    init(store: ItemStore, keys: any KeySource, log: Logbook, side: Side, partner: String, call: CallContext) {
        (self.store, self.keys, self.log, state) = (store, keys, log, Monitor(CatalogState(), on: call.scheduler))
        catalog = Catalog(side: side, state: state)
        partnerChanges = PartnerChanges(in: catalog, by: partner, call: call)
    }

    func change(_ body: (inout CatalogState) -> Void) { state.withLock(body) }

    /// Reads a held item or record. Returns false if it is damaged: such a record says nothing.
    @discardableResult
    func list(_ id: ItemID) throws -> Bool {
        guard id.isRecord else {
            var listing: ItemMetadata?
            _ = try survivesReading { listing = try ItemReader(id, file: store.open(id), keys: keys).listing }
            change { $0.insert(id, listing) }
            return listing != nil
        }
        guard id.isListedRecord else { return true }
        let isWhole = try survivesReading {
            let record = try store.record(id)
            list(ListedRecord(id: id, item: record.item, payload: try record.payload(keys: keys)))
        }
        if !isWhole { change { $0.forget(record: id) } }
        return isWhole
    }

    /// A record takes no memory until its item is here.
    func list(_ record: ListedRecord) {
        let row = store.look { $0.standing(of: record.item) == .held ? $0.row(of: record.id) : nil }
        guard let row, row.standing == .held else { return change { $0.forget(record: record.id) } }
        change { $0.insert(record, arrived: row.date) }
    }

    /// `records` are in the reverse of the order in which our person made them.
    func listOwn(_ records: [ListedRecord]) {
        logging(records.reversed().map(\.id), by: .you) { records.forEach(list) }
    }

    /// These are records, or items whose records may have come before them.
    func listRecords(arrivingWith ids: [ItemID]) {
        let records = store.look { index in Set(ids.flatMap { $0.isRecord ? [$0] : index.listedRecords(of: $0) }) }
            .sorted()
        logging(records, by: .partner) { for id in records { _ = try? list(id) } }
    }

    /// Runs `change`, which lists these records, and logs what it did to their items.
    private func logging(_ records: [ItemID], by actor: LogEntry.Actor, _ change: () -> Void) {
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
            partnerChanges.note(action, named.map(\.name))
        }
    }
}
