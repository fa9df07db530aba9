import PairSafeStore

/// What viewers, mounts and pipes need of an open safe. None of it is public API.
extension OpenSafe {
    /// Rises whenever `items()` would differ.
    package var revision: Int { visit.contents.catalog.revision }

    /// Rises whenever either person turns export off, which ends every consent given before.
    package var exportBans: Int { visit.state.withLock { $0.consent.exportBans } }

    /// `handler` runs once, at the lock or now, and must not block.
    package func whenLocked(_ handler: @escaping @Sendable () -> Void) { visit.lifetime.whenCancelled(handler) }

    package func reader(of item: Item) throws -> ContentReader { try explained { try ContentReader(item, in: visit) } }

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
        try await run { visit, cancellation in
            try visit.export(item, cancellation: cancellation, begin: begin) {
                try write($0) { cancellation.isCancelled }
            }
        }
    }

    package func thumbnail(of item: Item) throws -> [UInt8]? {
        try explained { try visit.contents.items.thumbnail(of: visit.contents.reader(of: item)) }
    }

    package func storeThumbnail(_ bytes: [UInt8], of item: Item) throws {
        try explained { try visit.contents.items.storeThumbnail(bytes, of: visit.contents.reader(of: item)) }
    }
}
