/// Two people act on one safe, so what this machine shows can be a moment behind.
extension OpenSafe {
    /// Returns once this machine knows the partner's renamings, albums, trash, notes and removals up to now. Call it
    /// before choosing from `items()`. Calls that change the safe do so themselves. Returns how many items are
    /// still to come, which `items()` does not list yet.
    @discardableResult
    public func catchUp() async throws -> Int {
        try await run { try $0.synchroniser.catchUp(during: $1).arrivingItems }
    }

    /// Like `catchUp`, and also waits for the items that are on their way. Returns how many could not come.
    public func awaitItems() async throws -> Int { try await run { try $0.synchroniser.awaitItems(during: $1) } }

    /// Removed items whose ciphertext this machine still keeps, because its person did not see them go.
    public func unseenRemovals() async throws -> [Item] {
        try await run { session, call in
            try session.synchroniser.catchUp(during: call)
            return try session.context.items.unseenRemovals.items()
        }
    }

    /// Asks the partner, and then adds such items again, as new ones. The partner's `no` deletes them.
    public func bringBack(_ items: [Item]) async throws -> AddReport {
        try await run { try Revival(session: $0, call: $1).bringBack(items) }
    }

    /// Deletes such items on both machines, without asking. Returns how many were still kept here.
    @discardableResult
    public func confirmRemoval(of items: [Item]) async throws -> Int {
        try await run { session, _ in try session.context.items.unseenRemovals.delete(items) }
    }

    /// After a restore that offers removed items: asks both people, and adds those items again as new ones.
    /// Nil if there was no such restore.
    public func offerRecoveredItems() async throws -> AddReport? { try await start(Revival.offerRecovered) }
}
