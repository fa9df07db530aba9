import PairSafeCrypto
import PairSafeStore

/// What viewers, mounts and pipes need of an open safe. None of it is public API.
extension OpenSafe {
    /// Rises whenever `items()` would differ.
    package var revision: Int { visit.contents.catalog.revision }

    /// Rises whenever either person turns export off, which ends every consent given before.
    package var exportBans: Int { visit.state.withLock { $0.consent.exportBans } }

    package func checkExportAllowed(since bans: Int) throws { try visit.checkExportAllowed(since: bans) }

    /// `handler` runs once, at the lock or now, and must not block.
    package func whenLocked(_ handler: @escaping @Sendable () -> Void) { visit.lifetime.whenCancelled(handler) }

    package var isStrict: Bool { visit.keys.isStrict }

    /// In a strict safe this may wait for the partner's yes, and every read is logged.
    package func reader(of item: Item, isForThumbnail: Bool = false) throws -> ContentReader {
        let reader = try explained { try ContentReader(item, in: visit) }
        if !isStrict, !isForThumbnail, visit.state.withLock({ $0.loggedReads.insert(item.id).inserted }) {
            visit.contents.log.note(.read, by: .you, [(ItemID(hex: item.id) ?? .none, item.name)])
        }
        return reader
    }

    /// Gets the keys of many items at once, so that the partner of a strict safe is asked once. Blocks.
    package func prepareReading(_ items: [Item]) throws {
        try explained {
            try visit.prepareReading(items.compactMap { ItemID(hex: $0.id) }[...], during: visit.conversation.call)
        }
    }

    package func requestMount() async throws { try await run { try $0.requestMount(cancellation: $1) } }

    /// `read` may block, and returns 0 at the end. `old` is removed once the new item is durable under its name.
    package func add(
        named name: [UInt8], replacing old: Item? = nil,
        read: @escaping @Sendable (_ into: UnsafeMutableRawBufferPointer, _ isCancelled: () -> Bool) throws -> Int
    ) async throws -> AddReport {
        try await run { visit, cancellation in
            try visit.add(named: name, replacing: old, cancellation: cancellation) {
                try read($0) { cancellation.isCancelled }
            }
        }
    }

    /// Asks the partner, calls `begin`, and passes each part to `write`.
    package func export(
        _ item: Item, begin: @escaping @Sendable () throws -> Void,
        write: @escaping @Sendable (UnsafeRawBufferPointer, _ isCancelled: () -> Bool) throws -> Void
    ) async throws {
        try await run { try $0.export(item, cancellation: $1, begin: begin, write: write) }
    }

    package func thumbnail(of item: Item) throws -> [UInt8]? {
        try explained { try visit.contents.items.thumbnail(of: visit.contents.reader(of: item)) }
    }

    package func storeThumbnail(_ bytes: [UInt8], of item: Item) throws {
        try explained { try visit.contents.items.storeThumbnail(bytes, of: visit.contents.reader(of: item)) }
    }
}
