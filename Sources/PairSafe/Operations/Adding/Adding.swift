import PairSafeBase
import PairSafeStore

/// Encrypts one file or stream under a free name, unless the safe has it already. The caller commits it.
struct Adding: SafeOperation {
    enum Source {
        case file(SourceFile, ContentMarker, progress: (Int) throws -> Void, written: (ItemWriter.Part) -> Void)
        /// `read` returns 0 at its end. The dates are those of `original`, or else now.
        case stream(read: (UnsafeMutableRawBufferPointer) throws -> Int, original: ItemMetadata?)
    }

    enum Outcome {
        case staged(ItemSet.Staged)
        case duplicate(of: ItemID)
    }

    let session: SafeSession
    let call: CallContext
    /// Where reads are seen, comparing a file with its namesake is one, which the partner may refuse.
    var mayCompare: Bool = true
    /// By the name that is wanted, the items that are known to be duplicates without a read.
    var knownDuplicates: [[UInt8]: ItemID] = [:]
    private let writer: ItemWriter

    init(session: SafeSession, call: CallContext) {
        (self.session, self.call, writer) = (session, call, session.context.items.files.makeWriter())
    }

    /// `expected` counts this and all that the same call will go on to add.
    func stage(_ source: Source, named wanted: [UInt8], replacing old: Item? = nil, expected: Int = 1) throws -> Outcome
    {
        let (namesakes, freeName) = itemSet.catalog.namesakes(of: wanted)
        let name = old.map { itemSet.editions.presentName(of: $0.itemID) ?? $0.name } ?? freeName
        func rivals(ofSize size: Int) -> [ItemID] {
            namesakes.filter { $0.size == size && (old == nil || $0.id == old?.itemID) }.map(\.id)
        }
        func duplicate(of id: ItemID) -> Outcome {
            person.notice(.duplicate, "\(readable(wanted)) is already in the safe, and was skipped.")
            return .duplicate(of: id)
        }
        switch source {
        case .file(let file, let marker, let progress, let written):
            if let same = knownDuplicates[wanted], rivals(ofSize: file.status.size).contains(same) {
                return duplicate(of: same)
            }
            if let same = try rivals(ofSize: file.status.size).first(where: { try hasContent($0, of: file) }) {
                return duplicate(of: same)
            }
            guard name.count <= Limits.pathBytes else { throw Unusable(reason: "the limit is 4,096 bytes a path") }
            let listing = file.listing(named: name, added: call.scheduler.date, by: itemSet.side)
            try keys.prepareAdding(expected, during: call)
            let entry = try file.stage(listing, with: writer, marker: marker, progress: progress, written: written)
            return .staged((entry, listing))
        case .stream(let read, let original):
            // What can be neither a duplicate nor a replacement is refused before it is read.
            if old == nil && namesakes.isEmpty { try files.checkCount(adding: 1) }
            try ItemName.check(name)
            var listing = ItemMetadata(
                ofStreamNamed: name, added: call.scheduler.date, by: itemSet.side, datedAs: original)
            try keys.prepareAdding(expected, during: call)
            let entry = try writer.stage(stream: &listing) { try fill($0, unless: call.cancellation, read: read) }
            // A stream can be read only once, so it is its ciphertext that is compared.
            do {
                guard let same = try first(of: rivals(ofSize: listing.size), withContentOfStaged: entry.id) else {
                    return .staged((entry, listing))
                }
                writer.discard(entry.id)
                return duplicate(of: same)
            } catch {
                writer.discard(entry.id)
                throw error
            }
        }
    }

    private func hasContent(_ id: ItemID, of file: SourceFile) throws -> Bool {
        guard mayCompare else { throw Unusable(reason: "comparing it with its namesake was not allowed") }
        return try file.isContent(of: id, in: files, unless: call.cancellation)
    }

    private func first(of rivals: [ItemID], withContentOfStaged id: ItemID) throws -> ItemID? {
        let staged = try files.stagedReader(of: id)
        try files.prepareReading(rivals[...], during: call)
        return try rivals.first { try files.hasContent($0, unless: call.cancellation, as: staged.content) }
    }
}
