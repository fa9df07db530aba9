/// Either person may organise alone. Each change is durable here on return, and reaches the partner in the background.
extension OpenSafe {
    /// Gives items new paths, and returns those. A path that another item has gets a number, with a notice.
    @discardableResult
    public func rename(_ changes: [(item: Item, name: [UInt8])]) async throws -> [[UInt8]] {
        try await run { try Organising(session: $0, call: $1).rename(changes) }
    }

    /// The albums, in the order of their names' bytes.
    public func albums() throws -> [Album] { Album.all(among: try items([.filed])) }

    /// Puts items in an album, which need not exist yet. Returns how many were not in it before.
    @discardableResult
    public func add(_ items: [Item], toAlbum album: [UInt8]) async throws -> Int {
        try await run { try Organising(session: $0, call: $1).file(items, into: album, outOf: nil) }
    }

    /// Takes items out of an album, and leaves them in the safe. Returns how many were in it.
    @discardableResult
    public func remove(_ items: [Item], fromAlbum album: [UInt8]) async throws -> Int {
        try await run { try Organising(session: $0, call: $1).file(items, into: nil, outOf: album) }
    }

    /// Renames an album, or joins it to the one that has the new name. Returns how many items it had.
    @discardableResult
    public func renameAlbum(_ album: [UInt8], to name: [UInt8]) async throws -> Int {
        try await run { try Organising(session: $0, call: $1).move(album: album, into: name) }
    }

    /// Deletes an album, and leaves its items in the safe. Returns how many it had.
    @discardableResult
    public func deleteAlbum(_ album: [UInt8]) async throws -> Int {
        try await run { try Organising(session: $0, call: $1).move(album: album, into: nil) }
    }

    /// Adds to the items' `quarterTurns`; a negative number turns them anticlockwise. Their content stays as it is.
    public func rotate(_ items: [Item], byQuarterTurns turns: Int) async throws {
        try await run { try Organising(session: $0, call: $1).rotate(items, byQuarterTurns: turns) }
    }

    /// Says when the items were taken, whatever their content states. Nil takes that back.
    package func setDate(of items: [Item], to date: DateTaken?) async throws {
        try await run { try Organising(session: $0, call: $1).setDate(of: items, to: date) }
    }

    /// Puts items in the trash, for both people. `items()` no longer lists them.
    public func trash(_ items: [Item]) async throws {
        try await run { try Organising(session: $0, call: $1).trash(items) }
    }

    /// What is in the trash, in the order of the names' bytes.
    public func trashedItems() throws -> [TrashedItem] { try explained { try session.trashedItems() } }

    /// Takes items out of the trash, back to their folders and albums. One whose path has been taken gets a number.
    public func restore(_ items: [Item]) async throws {
        try await run { try Organising(session: $0, call: $1).restore(items) }
    }

    /// Removes for good those of these items that are still in the trash, without asking. Returns how many.
    @discardableResult
    public func emptyTrash(of items: [Item]) async throws -> Int {
        try await run { try Removing(session: $0, call: $1).emptyTrash(of: items) }
    }
}
