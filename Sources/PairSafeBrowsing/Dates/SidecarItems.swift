import PairSafe
import PairSafeMedia

/// The JSON and XMP sidecars that are items of the safe themselves, as they are after `add`. Calls block.
final class SidecarItems {
    private let safe: OpenSafe
    private let chosen: [Item]
    private let decoder: ConfinedDecoder
    private lazy var tables: SidecarTable = SidecarTable(decoder: decoder)
    private lazy var names: [SidecarNames<Item>] = {
        let items = safe.readsAreSeen ? chosen : (try? safe.items()) ?? []
        return ["json", "xmp"].map { ending in
            items.filter { $0.size <= Takeout.largestSidecar && ItemType.ending(of: $0.name) == ending }
                .reduce(into: SidecarNames()) { $0.add($1, at: $1.name) }
        }
    }()

    /// Where reads are seen, only sidecars among the `chosen` items are read.
    init(in safe: OpenSafe, chosen: [Item], decoder: ConfinedDecoder) {
        (self.safe, self.chosen, self.decoder) = (safe, chosen, decoder)
    }

    func date(for item: Item, reader: FactsReader) throws -> DateTaken? {
        do {
            if let json = names[0].value(for: item.name) {
                if safe.readsAreSeen { tables = SidecarTable(decoder: decoder) }
                let rows = try tables.rows(of: safe.reader(of: json, isForThumbnail: true), as: .json)
                if let date = Takeout.notes(in: rows)?.date { return date }
            }
            guard let xmp = names[1].value(for: item.name) else { return nil }
            return try reader.read(safe.reader(of: xmp, isForThumbnail: true)).facts.taken.flatMap {
                $0.source < .edited ? $0.date : nil
            }
        } catch let error as PairSafeError where [.damaged, .failed].contains(error.kind) {
            // The picture is then counted among those without a date.
            return nil
        }
    }
}
