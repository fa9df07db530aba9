import PairSafe

/// An ordinary album, which both people share and a gallery fills with one key.
package enum Favourites {
    package static let album: [UInt8] = Array("Favourites".utf8)

    package static func contains(_ item: Item) -> Bool { item.albums.contains(album) }

    /// The first decides for all.
    package static func toggle(_ items: [Item], in safe: OpenSafe) async throws {
        if items.first.map(contains) == true {
            try await safe.remove(items, fromAlbum: album)
        } else {
            try await safe.add(items, toAlbum: album)
        }
    }
}
