import PairSafeCrypto

/// One side's say in which albums an item is: where it filed the item, and which of the other side's filings it has
/// undone. Undoing names a filing by its tag, so a filing made at the same moment stands.
package struct AlbumFilings: Equatable, Sendable {
    package struct Filing: Equatable, Sendable {
        let tag: UInt64
        let album: [UInt8]
    }

    package static let mostAlbums: Int = 200
    package static let nameBytes: Int = 255

    private var filings: [Filing] = []
    private var undone: [UInt64] = []

    package init() {}

    /// For an item that is in no album yet.
    package init(into albums: [[UInt8]]) {
        filings = albums.prefix(Self.mostAlbums).map { Filing(tag: ItemID.random().high, album: $0) }
    }

    package init(parsing payload: [UInt8]) throws {
        (filings, undone) = try ByteReader.parse(payload[...]) { reader in
            (
                try reader.list(atMost: Self.mostAlbums) {
                    Filing(tag: try $0.integer(), album: try $0.field(atMost: Self.nameBytes))
                },
                try reader.list(atMost: Self.mostAlbums) { try $0.integer() }
            )
        }
        guard filings.allSatisfy({ Self.isName($0.album) }) else { throw EncodingFault() }
    }

    /// An album's name can be a folder's.
    package static func isName(_ name: [UInt8]) -> Bool {
        (1...nameBytes).contains(name.count) && !name.contains { $0 == 0 || $0 == 0x2f }
            && !(name.count <= 2 && name.allSatisfy { $0 == 0x2e })
    }

    package var payload: [UInt8] {
        ByteWriter.build { writer in
            writer.list(filings) {
                $0.integer($1.tag)
                $0.field($1.album)
            }
            writer.list(undone) { $0.integer($1) }
        }
    }

    /// The albums that the item is in, in order.
    package func albums(with other: AlbumFilings) -> [[UInt8]] {
        let names = (standing(against: other) + other.standing(against: self)).map(\.album)
        return names.count < 2 ? names : Set(names).sorted { $0.precedes($1) }
    }

    /// What this side says next. Nil if the item would be in too many albums.
    package func filing(into added: [UInt8]?, outOf removed: [UInt8]?, with other: AlbumFilings) -> AlbumFilings? {
        var next = AlbumFilings()
        next.filings = standing(against: other).filter { $0.album != removed }
        next.undone = other.filings.filter { $0.album == removed || undone.contains($0.tag) }.map(\.tag)
        if let added, case let albums = next.albums(with: other), !albums.contains(added) {
            guard max(albums.count, next.filings.count) < Self.mostAlbums else { return nil }
            next.filings.append(Filing(tag: ItemID.random().high, album: added))
        }
        return next
    }

    private func standing(against other: AlbumFilings) -> [Filing] {
        other.undone.isEmpty ? filings : filings.filter { !other.undone.contains($0.tag) }
    }
}
