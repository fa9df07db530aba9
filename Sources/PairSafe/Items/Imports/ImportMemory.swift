import PairSafeBase
import PairSafeStore
import PairSafeSystem

/// What this machine has seen of the content of an open safe's items, so that `import` can leave that out.
struct ImportMemory {
    /// A removal holds up every other change, so it reads no more than this of what it removes.
    private static let mostBytesRead: Int = 256 << 20

    private let set: ItemSet
    private let store: ItemStore
    private let writing: Monitor<Void>
    private var file: ImportsFile { ImportsFile(of: store) }

    init(of set: ItemSet, store: ItemStore, writing: Monitor<Void>) {
        (self.set, self.store, self.writing) = (set, store, writing)
    }

    func read(each take: (ImportFact) -> Void) throws {
        let keys = try set.keys.epochs.logKeys()
        guard try !writing.withLock({ _ in try file.read(keys: keys, each: take) }) else { return }
        set.person.notice(
            .damaged,
            "Part of this machine's memory of imports was damaged, so files that were removed may come in again.")
    }

    /// They are durable on return.
    func record(_ facts: [ImportFact]) throws { try append(facts, byImport: true) }

    /// An add that fits must not fail for want of room for this.
    func noteAdded(_ facts: [ImportFact]) { try? append(facts, byImport: false) }

    /// Call while the items are still here. A note or a stream was never a file, and leaves nothing behind.
    func noteRemoval(of ids: [ItemID]) {
        var (facts, budget): ([ImportFact], Int) = ([], set.keys.readsAreSeen ? 0 : Self.mostBytesRead)
        for (id, listing) in set.catalog.listings(of: ids) where listing.wasFile {
            if let stamp = listing.stamp { facts.append(.removed(id, stamp)) }
            guard case let cost = max(listing.size, ItemFormat.chunkSize), cost <= budget else { continue }
            budget -= cost
            if let content = try? mark(of: id, withDigest: false, progress: { _ in }) {
                facts.append(.item(id, content))
            }
        }
        try? append(facts, byImport: false)
    }

    /// Reads the item. Nil if it is damaged, or has just been removed.
    func mark(of id: ItemID, withDigest: Bool, progress: (Int) throws -> Void) throws -> ContentMark? {
        let marker = ContentMarker(withDigest: withDigest)
        let isWhole = try survivesReading {
            try set.files.reader(of: id).stream { part, _ in
                marker.add(part)
                try progress(part.count)
            }
        }
        return isWhole ? marker.finish() : nil
    }

    /// Returns false if there was nothing to erase.
    func erase() throws -> Bool {
        try set.keys.checkOpen()
        return try writing.withLock { _ in try file.erase() }
    }

    private func append(_ facts: [ImportFact], byImport: Bool) throws {
        guard !facts.isEmpty, let key = try set.keys.epochs.logKeys().first else { return }
        try writing.withLock { _ in try file.append(facts, key: key, byImport: byImport) }
    }
}

extension ItemMetadata {
    /// The same for the item and for the file that it was made from, in whatever folder.
    var stamp: FileStamp? {
        ImportFact.stamp(
            name: ItemName.stem(name).split(separator: ItemName.separator).last ?? [], size: size,
            seconds: modifiedSeconds, nanoseconds: modifiedNanoseconds)
    }

    /// A stream has no time of its own, and takes that of its adding.
    fileprivate var wasFile: Bool { modifiedSeconds != added || modifiedNanoseconds != 0 }
}
