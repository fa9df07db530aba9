import PairSafeCrypto
import PairSafeSystem

/// A safe's drops. They are stored, and travel, as a second set of items, each with its seal before the checksum.
package struct Inbox: Sendable {
    package static let mostBytes: Int = 2 << 30
    /// Padding adds at most a sixteenth to content, and each file has a head and a seal.
    package static let mostStoredBytes: Int = mostBytes + mostBytes / 16 + Limits.waitingDrops * (8 << 10)
    /// How many removals a backup takes: two for each drop.
    static let mostSettled: Int = 4096
    static let folderName: String = "inbox"
    private static let acceptingName: String = "accepting"

    package let drops: ItemStore
    private let key: LedgerKey

    /// Finishes an acceptance that was cut short. `items` opens the safe's own set, and is called only then.
    init(drops: ItemStore, key: LedgerKey, items: () throws -> ItemStore) throws {
        self.drops = drops
        self.key = key
        guard let file = try drops.disk.openIfPresent("\(drops.folder)/\(Self.acceptingName)") else { return }
        let bytes = (try? file.read(256, at: 0)) ?? []
        let ids: [ItemID]? = try? StoredFile.accepting.parse(bytes) {
            try ByteReader.parse(key.open($0.rest(), header: StoredFile.prefix(of: bytes))[...]) { reader in
                try (0..<3).map { _ in try reader.identifier() }
            }
        }
        // The partner can note or remove an ID under which no item ever existed, and if the item's file is missing,
        // the drop may be the last copy.
        guard let ids, try items().look({ $0.standing(of: ids[2]) }) == .held else {
            try finishAccepting([])
            return
        }
        try finishAccepting([ids[0], ids[1]])
    }

    /// Only looks, and leaves an acceptance to whoever is making it.
    init(reading drops: ItemStore, key: LedgerKey) { (self.drops, self.key) = (drops, key) }

    /// Those that are neither accepted nor discarded, whether or not their files are here.
    package var ids: [ItemID] { drops.look { $0.ids(.held) + $0.ids(.noted) + $0.ids(.missing) } }

    /// A drop that is still to come counts, since most of its bytes may be staged.
    package var load: (files: Int, bytes: Int) {
        let ids = ids
        return (ids.count, drops.look { $0.storedBytes(of: ids) })
    }

    /// The newest removals that only this side can make: of its accepted and discarded drops, and their receipts.
    package func settledDrops(of side: Side) -> [ItemID] {
        let own = drops.look { $0.itemRows.rows(.removed) }.filter { DropSeal.dropper(of: $0.id) == side }
        return own.sorted { ($0.row.date, $0.id) < ($1.row.date, $1.id) }.suffix(Self.mostSettled).map(\.id)
    }

    package func ids(droppedBy side: Side) -> [ItemID] { ids.filter { DropSeal.dropper(of: $0) == side } }

    package func seal(ofOwn id: ItemID, safe: SafeID, epoch: Epoch) throws -> DropSeal {
        let file = try drops.open(id)
        let end = max(try file.size() - Checksum.size, 0)
        let count = min(end, MLKEM.ciphertextSize + DropSeal.size)
        guard let seal = DropSeal(id: id, ending: try file.read(count, at: end - count), safe: safe, epoch: epoch)
        else {
            throw StoreError.damaged(.item)
        }
        return seal
    }

    /// Call before `item` is committed. From then on, the drop goes if and only if the safe holds that item.
    package func beginAccepting(_ drop: ItemID, receipt: ItemID, as item: ItemID) throws {
        let prefix = StoredFile.accepting.prefix
        let file = prefix + key.seal(drop.bytes + receipt.bytes + item.bytes, header: prefix)
        try drops.disk.install(file, as: Self.acceptingName, in: drops.folder, replacing: true)
    }

    package func finishAccepting(_ removals: [ItemID]) throws {
        try drops.remove(removals)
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
