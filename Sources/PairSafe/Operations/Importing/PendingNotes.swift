import PairSafeBase
import PairSafeStore

/// The albums and dates that an import has still to give to items, whether new or already in the safe.
struct PendingNotes {
    private var albums: [ItemID: [[UInt8]]] = [:]
    private var dates: [ItemID: DateTaken] = [:]
    private var remembered: [ImportFact] = []

    mutating func file(_ id: ItemID, in album: [UInt8]) { albums[id, default: []].append(album) }

    /// Each note is given to an item only once, so that a later import does not undo what people have tidied since.
    mutating func add(_ notes: ImportPlan.Notes, to id: ItemID, with content: ContentMark, known: KnownContent) {
        func isNew(_ note: [UInt8]) -> Bool {
            guard let stamp = ImportFact.stamp(name: (id.bytes + note)[...], size: 1, seconds: .max, nanoseconds: 0),
                known.content(ofFile: stamp) == nil
            else { return false }
            remembered.append(.file(stamp, content))
            return true
        }
        for album in notes.albums where isNew(album) { file(id, in: album) }
        // No album's name is empty.
        if let date = notes.date, isNew([]) { dates[id] = date }
    }

    func write(to set: ItemSet, known: inout KnownContent) throws {
        guard !albums.isEmpty || !dates.isEmpty else { return }
        try set.whileArranging {
            try set.records.write(set.catalog.look { drafts(beside: $0.edits, by: set.side, telling: set.person) })
        }
        for fact in remembered { known.learn(fact) }
    }

    private func drafts(beside edits: ItemEdits, by side: Side, telling person: any BlockingPerson) -> [Draft] {
        var drafts = dates.filter { edits.givenDate(of: $0.key) == nil }.map {
            Draft(kind: .date, item: $0, payload: GivenDate($1, by: .export).payload)
        }
        for (id, wanted) in albums {
            let (before, theirs) = (edits.filings(of: id, by: side), edits.filings(of: id, by: side.other))
            var own = before
            for album in wanted {
                guard let next = own.filing(into: album, outOf: nil, with: theirs) else {
                    let limit = "the limit is \(AlbumFilings.mostAlbums) albums an item"
                    person.notice(.skipped, "An item was not put in \(readable(album)): \(limit).")
                    break
                }
                own = next
            }
            if own != before { drafts.append(Draft(kind: .albums(by: side), item: id, payload: own.payload)) }
        }
        return drafts.sorted { $0.item < $1.item }
    }
}
