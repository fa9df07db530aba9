import PairSafeBase

/// What viewers, mounts and pipes need of an open safe. None of it is public API, and what is not `async` blocks.
extension OpenSafe {
    private var itemSet: ItemSet { session.context.items }

    package var changes: ChangeFeed { session.context.connection.changes }
    package var looks: LookRelay { session.looks }
    package var isLinkSlow: Bool { session.context.connection.isSlow }
    package var arrivingItems: Int { session.arrivingItems }
    /// If so, the partner sees each item that is read, and may be asked first. Read only what the person asks for.
    package var readsAreSeen: Bool { itemSet.keys.readsAreSeen }

    /// `handler` runs once, at the lock or now, and must not block.
    package func whenLocked(_ handler: @escaping @Sendable () -> Void) { session.life.lifetime.whenCancelled(handler) }

    package func reader(of item: Item, isForThumbnail: Bool = false) throws -> ContentReader {
        try explained { try ContentReader(item, in: session, isByPerson: !isForThumbnail) }
    }

    /// Gets the keys of many items at once, so that the partner is asked at most once.
    package func prepareReading(_ items: [Item]) throws {
        try explained {
            try itemSet.files.prepareReading(items.map(\.itemID)[...], during: session.context.conversation.call)
        }
    }

    package func readInBulk<Value: Sendable>(_ work: @escaping @Sendable (BulkRead) throws -> Value) async throws
        -> Value
    {
        try await run { try work(BulkRead(session: $0, call: $1)) }
    }

    package func requestMount() async throws -> ExportPermit {
        try await run { try Exporting(session: $0, call: $1).permitMount() }
    }

    /// `read` may block, and returns 0 at the end. `old` is removed once the new item is durable under its name.
    package func add(
        named name: [UInt8], replacing old: Item? = nil,
        read: @escaping @Sendable (_ into: UnsafeMutableRawBufferPointer, _ isCancelled: () -> Bool) throws -> Int
    ) async throws -> AddReport {
        try await run { session, call in
            try StreamAdding(session: session, call: call).add(named: name, replacing: old) {
                try read($0) { call.cancellation.isCancelled }
            }
        }
    }

    /// Asks the partner, calls `begin`, and passes each part to `write`.
    package func export(
        _ item: Item, begin: @escaping @Sendable (ExportPermit) throws -> Void,
        write: @escaping @Sendable (UnsafeRawBufferPointer, _ isCancelled: () -> Bool) throws -> Void
    ) async throws {
        try await run { try Exporting(session: $0, call: $1).export(item, begin: begin, write: write) }
    }

    package func thumbnail(of item: Item) throws -> [UInt8]? { try explained { try itemSet.files.thumbnail(of: item) } }

    package func storeThumbnail(_ bytes: [UInt8], of item: Item) throws {
        try explained { try itemSet.files.storeThumbnail(bytes, of: item) }
    }

    /// Needs no key and no disk, and counts as no read.
    package func hasDerived(_ kind: DerivedKind, of item: Item) -> Bool {
        itemSet.look { $0.heldRecord(kind.recordKind, of: item.itemID) } != nil
    }

    /// Nil if there is none, or it does not open. This is a read of the item.
    package func derived(_ kind: DerivedKind, of item: Item) throws -> [UInt8]? {
        try explained { try itemSet.records.derived(kind, of: item.itemID) }
    }

    /// Flushes once. Items that have been removed or cannot be read are passed over.
    package func storeDerived(_ records: [(kind: DerivedKind, payload: [UInt8], item: Item)]) throws {
        try explained {
            try itemSet.records.write(records.map { Draft(kind: $0.recordKind, item: $2.itemID, payload: $1) })
        }
    }
}
