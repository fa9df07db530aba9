import PairSafeCrypto
import PairSafeStore

extension SafeSession {
    /// Adds, under a new ID, the content of something that is stored like an item.
    func add(
        copyOf reader: ItemReader, named name: [UInt8]? = nil, during call: CallContext,
        beforeCommit: (ItemID) throws -> Void = { _ in }
    ) throws
        -> AddReport
    {
        var offset = 0
        return try add(
            named: name ?? ItemName.tamed(reader.listing.name), replacing: nil, datedAs: reader.listing, during: call,
            beforeCommit: beforeCommit,
            read: { buffer in
                let part = try reader.content(at: offset).prefix(buffer.count)
                buffer.copyMemory(from: .init(rebasing: part))
                offset += part.count
                return part.count
            })
    }

    /// Adds content that was never a file. `read` returns 0 at its end.
    package func add(
        named wanted: [UInt8], replacing old: Item?, cancellation: Cancellation,
        read: (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> AddReport {
        try perform(cancellation) { call in
            try catchUp(during: call)
            return try add(
                named: wanted, replacing: old, datedAs: nil, during: call, beforeCommit: { _ in }, read: read)
        }
    }

    private func add(
        named wanted: [UInt8], replacing old: Item?, datedAs original: ItemMetadata?, during call: CallContext,
        beforeCommit: (ItemID) throws -> Void, read: (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> AddReport {
        try ItemName.check(wanted)
        let (editions, oldID) = (Editions(contents: contents), old.flatMap { ItemID(hex: $0.id) })
        let (namesakes, freeName) = contents.catalog.namesakes(of: wanted)
        // What can be neither a duplicate nor a replacement is refused before it is read.
        if old == nil && namesakes.isEmpty { try contents.items.checkCount(adding: 1) }
        let name = oldID.flatMap(editions.presentName) ?? old?.name ?? freeName
        try ItemName.check(name)
        let date = scheduler.date
        var listing = ItemMetadata(
            name: name, size: 0, modifiedSeconds: original?.modifiedSeconds ?? date,
            modifiedNanoseconds: original?.modifiedNanoseconds ?? 0, added: date, adder: safe.side)
        try prepareAdding(1, during: call)
        let entry = try ItemWriter(store: contents.items, keys: keys).stage(stream: &listing) { buffer in
            try fill(buffer, unless: call.cancellation, read: read)
        }
        defer { contents.items.discardStaged(entry.id) }

        let staged = try contents.stagedReader(of: entry.id)
        let rivals = namesakes.filter { $0.size == listing.size && (old == nil || $0.id == oldID) }
        try prepareReading(rivals.map(\.id)[...], during: call)
        for rival in rivals {
            if try contents.hasContent(
                rival.id, unless: call.cancellation, as: { offset, _ in try staged.content(at: offset) })
            {
                person.noticeDuplicate(wanted)
                return AddReport(duplicates: 1)
            }
        }
        // A refusal must come before the first of these steps, which belong together.
        let drafts = oldID.map { editions.drafts(replacing: $0, by: entry.id) } ?? []
        let replaced = old == nil ? 0 : 1
        try contents.items.checkCount(adding: 1, replacing: replaced, records: drafts.count)
        try beforeCommit(entry.id)
        try contents.write(drafts)
        try contents.commitAdded([(entry, listing)], replacing: replaced)
        if let (code, message) = contents.catalog.look({ PartnerChanges.atOnce([entry.id], with: partner, in: $0) }) {
            person.notice(code, message)
        } else if old == nil && name != wanted {
            person.noticeRenamed(wanted, to: name)
        }
        return AddReport(added: 1, bytes: listing.size)
    }
}
