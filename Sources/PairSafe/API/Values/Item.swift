import PairSafeBase

/// An item of an open safe.
public struct Item: Hashable, Sendable {
    /// 32 hexadecimal digits.
    public let id: String
    /// Its path in the safe: unique, relative, without `.` or `..`, and not always UTF-8.
    public let name: [UInt8]
    /// Bytes of content.
    public let size: Int
    /// When the original file was last changed, in seconds since 1970.
    public let modified: Int64
    /// When it was added, in seconds since 1970.
    public let added: Int64
    /// True if this machine's person added it.
    public let isMine: Bool
    /// True if even its name cannot be read. It is then listed under `damaged/` and its ID.
    public let isDamaged: Bool
    /// The names of the albums that it is in, in order.
    public internal(set) var albums: [[UInt8]] = []
    /// How far to turn it clockwise when it is shown, from 0 to 3, after any turn that the file itself asks for.
    public internal(set) var quarterTurns: Int = 0
    package internal(set) var givenDate: GivenDate?

    var itemID: ItemID { ItemID(hex: id) ?? .none }
}

/// A file that waits in a safe's inbox. Its name and content cannot be read until both people accept it.
public struct Drop: Equatable, Sendable {
    /// 32 hexadecimal digits.
    public let id: String
    /// Bytes on disk, padding included.
    public let size: Int
    /// When it was dropped, by its dropper's clock, in seconds since 1970.
    public let dropped: Int64
    /// True if this machine's person dropped it.
    public let isMine: Bool
}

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

extension Album {
    package static func all(among items: [Item]) -> [Album] {
        var members: [[UInt8]: [Item]] = [:]
        for item in items { for album in item.albums { members[album, default: []].append(item) } }
        return members.map(Album.init).sorted { $0.name.precedes($1.name) }
    }
}
