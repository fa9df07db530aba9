import PairSafeBase
import PairSafeStore

/// Adds one item that was never a file, and commits it at once.
struct StreamAdding: SafeOperation {
    let session: SafeSession
    let call: CallContext

    /// `read` returns 0 at its end.
    func add(named name: [UInt8], replacing old: Item?, read: @escaping (UnsafeMutableRawBufferPointer) throws -> Int)
        throws -> AddReport
    {
        try catchUp()
        return try add(.stream(read: read, original: nil), named: name, replacing: old) { _ in }
    }

    /// Adds, under a new ID, the content of something that is stored like an item.
    func add(copyOf reader: ItemReader, named name: [UInt8]? = nil, beforeCommit: (ItemID) throws -> Void) throws
        -> AddReport
    {
        var offset = 0
        func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
            let part = try reader.content(at: offset).prefix(buffer.count)
            buffer.copyMemory(from: .init(rebasing: part))
            offset += part.count
            return part.count
        }
        return try add(
            .stream(read: read, original: reader.listing), named: name ?? ItemName.tamed(reader.listing.name),
            replacing: nil, beforeCommit: beforeCommit)
    }

    private func add(
        _ source: Adding.Source, named wanted: [UInt8], replacing old: Item?, beforeCommit: (ItemID) throws -> Void
    ) throws -> AddReport {
        try ItemName.check(wanted)
        guard
            case .staged(let new) = try Adding(session: session, call: call).stage(
                source, named: wanted, replacing: old)
        else {
            return AddReport(duplicates: 1)
        }
        defer { files.discardStaged(new.entry.id) }
        // A refusal must come before the first of these steps, which belong together.
        let drafts = old.map { itemSet.editions.drafts(replacing: $0.itemID, by: new.entry.id) } ?? []
        let replaced = old == nil ? 0 : 1
        try files.checkCount(adding: 1, replacing: replaced, records: drafts.count)
        try beforeCommit(new.entry.id)
        try itemSet.records.write(drafts)
        try itemSet.commitAdded([new], replacing: replaced)
        if !itemSet.partnerChanges.tellOfNamesakes(of: [new.entry.id]), old == nil, new.listing.name != wanted {
            person.noticeRenamed(wanted, to: new.listing.name)
        }
        return AddReport(added: 1, bytes: new.listing.size)
    }
}
