import PairSafeCrypto

/// A named set of items. An item can be in many, and keeps its place among the folders.
public struct Album: Equatable, Sendable {
    /// Up to 255 bytes, without `/`.
    public let name: [UInt8]
    /// Its items outside the trash, in the order of their names. There is at least one.
    public let items: [Item]
}

/// An item in the trash.
public struct TrashedItem: Equatable, Sendable {
    /// How many days an item lies in the trash before it is due to be emptied out.
    public static let daysKept: Int = 30

    /// The item. Its name is unique within the trash.
    public let item: Item
    /// The name that it was added with.
    public let firstName: [UInt8]
    /// When this machine learned that it is in the trash, by its own clock, in seconds since 1970.
    public let since: Int64
    /// True once it has lain there for `daysKept`. Nothing follows from that by itself.
    public let isDue: Bool
}

/// Either person may organise alone. Each change is durable here on return, and reaches the partner in the background.
extension OpenSafe {
    /// Gives items new paths, and returns those. A path that another item has gets a number, with a notice.
    @discardableResult
    public func rename(_ changes: [(item: Item, name: [UInt8])]) async throws -> [[UInt8]] {
        try await run { try $0.rename(changes, cancellation: $1) }
    }

    /// The albums, in the order of their names' bytes.
    public func albums() throws -> [Album] { Album.all(among: try items()) }

    /// Puts items in an album, which need not exist yet. Returns how many were not in it before.
    @discardableResult
    public func add(_ items: [Item], toAlbum album: [UInt8]) async throws -> Int {
        try await run { try $0.file(items, into: album, outOf: nil, cancellation: $1) }
    }

    /// Takes items out of an album, and leaves them in the safe. Returns how many were in it.
    @discardableResult
    public func remove(_ items: [Item], fromAlbum album: [UInt8]) async throws -> Int {
        try await run { try $0.file(items, into: nil, outOf: album, cancellation: $1) }
    }

    /// Renames an album, or joins it to the one that has the new name. Returns how many items it had.
    @discardableResult
    public func renameAlbum(_ album: [UInt8], to name: [UInt8]) async throws -> Int {
        try await run {
            try $0.file($0.members(of: album, cancellation: $1), into: name, outOf: album, cancellation: $1)
        }
    }

    /// Deletes an album, and leaves its items in the safe. Returns how many it had.
    @discardableResult
    public func deleteAlbum(_ album: [UInt8]) async throws -> Int {
        try await run {
            try $0.file($0.members(of: album, cancellation: $1), into: nil, outOf: album, cancellation: $1)
        }
    }

    /// Puts items in the trash, for both people. `items()` no longer lists them.
    public func trash(_ items: [Item]) async throws { try await run { try $0.trash(items, cancellation: $1) } }

    /// What is in the trash, in the order of the names' bytes.
    public func trashedItems() throws -> [TrashedItem] { try explained { try visit.trashedItems() } }

    /// Takes items out of the trash, back to their folders and albums. One whose path has been taken gets a number.
    public func restore(_ items: [Item]) async throws { try await run { try $0.restore(items, cancellation: $1) } }

    /// Removes for good those of these items that are still in the trash, without asking. Returns how many.
    @discardableResult
    public func emptyTrash(of items: [Item]) async throws -> Int {
        try await run { try $0.emptyTrash(of: items, cancellation: $1) }
    }
}

extension Album {
    package static func all(among items: [Item]) -> [Album] {
        var members: [[UInt8]: [Item]] = [:]
        for item in items { for album in item.albums { members[album, default: []].append(item) } }
        return members.map(Album.init).sorted { $0.name.precedes($1.name) }
    }
}
