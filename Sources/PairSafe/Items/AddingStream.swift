import PairSafeCrypto
import PairSafeStore

extension Visit {
    /// Adds, under a new ID, the content of something that is stored like an item.
    func add(copyOf reader: ItemReader, during call: Call, beforeCommit: (ItemID) throws -> Void = { _ in }) throws
        -> AddReport
    {
        var offset = 0
        return try add(
            named: ItemName.tamed(reader.listing.name), replacing: nil, datedAs: reader.listing,
            cancellation: call.cancellation,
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
        named wanted: [UInt8], replacing old: Item?, datedAs original: Listing? = nil, cancellation: Cancellation,
        beforeCommit: (ItemID) throws -> Void = { _ in }, read: (UnsafeMutableRawBufferPointer) throws -> Int
    ) throws -> AddReport {
        try perform(cancellation) { call in
            try ItemName.check(wanted)
            let (namesakes, freeName) = contents.catalog.namesakes(of: wanted)
            // What can be neither a duplicate nor a replacement is refused before it is read.
            if old == nil && namesakes.isEmpty { try contents.items.checkCount(adding: 1) }
            let name = old?.name ?? freeName
            try ItemName.check(name)
            let date = scheduler.date
            var listing = Listing(
                name: name, size: 0, modifiedSeconds: original?.modifiedSeconds ?? date,
                modifiedNanoseconds: original?.modifiedNanoseconds ?? 0, added: date, adder: safe.side)
            try prepareAdding(1, during: call)
            let entry = try ItemWriter(store: contents.items, keys: keys).stage(stream: &listing) { buffer in
                try fill(buffer, unless: call.cancellation, read: read)
            }
            defer { contents.items.discardStaged(entry.id) }

            let staged = try contents.stagedReader(of: entry.id)
            let rivals = namesakes.filter { $0.size == listing.size && (old == nil || $0.id.hex == old?.id) }
            try prepareReading(rivals.map(\.id)[...], during: call)
            for rival in rivals {
                if try contents.hasContent(
                    rival.id, unless: call.cancellation, as: { offset, _ in try staged.content(at: offset) })
                {
                    attendant.noticeDuplicate(wanted)
                    return AddReport(duplicates: 1)
                }
            }
            // A refusal must come before the first of these steps, which belong together.
            let replaced = old == nil ? 0 : 1
            try contents.items.checkCount(adding: 1, replacing: replaced, records: old?.albums.count ?? 0)
            try beforeCommit(entry.id)
            try contents.commitAdded([(entry, listing)], replacing: replaced)
            if let id = old.flatMap({ ItemID(hex: $0.id) }) {
                try passAlbums(from: id, to: entry.id)
                try contents.remove([id], announcing: true)
            } else if name != wanted {
                attendant.noticeRenamed(wanted, to: name)
            }
            return AddReport(added: 1, bytes: listing.size)
        }
    }
}
