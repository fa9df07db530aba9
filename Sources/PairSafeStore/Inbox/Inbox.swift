import PairSafeCrypto
import PairSafeSystem

/// A safe's drops. They are stored, and travel, as a second set of items, each with its seal before the checksum.
package struct Inbox: Sendable {
    package static let mostFiles: Int = 256
    package static let mostBytes: Int = 2 << 30
    /// Padding adds at most a sixteenth to content, and each file has a head and a seal.
    package static let mostStoredBytes: Int = mostBytes + mostBytes / 16 + mostFiles * (8 << 10)
    static let folderName: String = "inbox"
    private static let acceptingName: String = "accepting"

    package let drops: ItemStore
    private let key: LedgerKey

    /// Finishes an acceptance that was cut short. `items` opens the safe's own set, and is called only then.
    init(drops: ItemStore, key: LedgerKey, items: () throws -> ItemStore) throws {
        self.drops = drops
        self.key = key
        guard let file = try drops.disk.openIfPresent("\(drops.folder)/\(Self.acceptingName)") else { return }
        let prefix = StoredFile.accepting.prefix
        let pair: (drop: ItemID, item: ItemID)? = try? StoredFile.accepting.parse(file.read(256, at: 0)) {
            try ByteReader.parse(key.open($0.rest(), header: prefix)[...]) {
                (try $0.identifier(), try $0.identifier())
            }
        }
        let became = try pair.flatMap { pair in try items().look { $0.standing(of: pair.item) } }
        try finishAccepting(became == nil ? nil : pair?.drop)
    }

    /// The drops that are here, and their bytes on disk.
    package var load: (files: Int, bytes: Int) {
        drops.look { index in
            let ids = index.ids(.held)
            return (ids.count, index.storedBytes(of: ids))
        }
    }

    package func seal(of id: ItemID) throws -> DropSeal {
        let file = try drops.open(id)
        let bytes = try file.read(DropSeal.size, at: max(file.size() - Checksum.size - DropSeal.size, 0))
        guard let seal = try? ByteReader.parse(bytes[...], { try DropSeal(id: id, from: &$0) }) else {
            throw StoreError.damaged(.item)
        }
        return seal
    }

    /// Call before `item` is committed. From then on, the drop goes if and only if that item came to exist.
    package func beginAccepting(_ drop: ItemID, as item: ItemID) throws {
        let prefix = StoredFile.accepting.prefix
        let file = prefix + key.seal(drop.bytes + item.bytes, header: prefix)
        try drops.disk.install(file, as: Self.acceptingName, in: drops.folder, replacing: true)
    }

    package func finishAccepting(_ drop: ItemID?) throws {
        if let drop { try drops.remove([drop]) }
        try drops.disk.removeIfPresent("\(drops.folder)/\(Self.acceptingName)")
    }
}

/// The keys of one drop. It is encrypted as an item would be in a safe that had the drop's key.
package struct DropKeys: ItemKeys {
    private let id: ItemID
    private let key: SafeKey
    private let safe: SafeID

    package init(id: ItemID, key: SafeKey, safe: SafeID) {
        self.id = id
        self.key = key
        self.safe = safe
    }

    package func checkOpen() {}
    package func newItem() -> (id: ItemID, epoch: UInt32) { (id, 0) }
    package func listKey(of id: ItemID, epoch: UInt32) -> ListKey { key.listsKey(of: safe).listKey(of: id) }
    package func contentKey(of id: ItemID, epoch: UInt32) -> ContentKey { key.contentKey(of: id) }
}
