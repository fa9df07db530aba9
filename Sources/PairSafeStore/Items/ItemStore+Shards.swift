import PairSafeCrypto
import PairSafeSystem

/// A sealed copy of what shows in lists, so that opening a large safe need not read every file. It is only a cache:
/// never flushed, and made again where it is missing, stale or damaged. It comes in 256 shards, by the first byte of
/// the ID, so that removing an item can delete the shard that names it, even while the safe is closed.
extension ItemStore {
    package typealias Shard = (listings: [(id: ItemID, listing: ItemMetadata)], records: [ListedRecord])

    private static let largestShard: Int = 64 << 20
    private static let paddingStep: Int = 512

    package static func shard(of id: ItemID) -> UInt8 { UInt8(id.high >> 56) }

    package func listings(inShard shard: UInt8, key: IndexKey) -> [(id: ItemID, listing: ItemMetadata)] {
        contents(ofShard: shard, key: key).listings
    }

    package func contents(ofShard shard: UInt8, key: IndexKey) -> Shard {
        let header = StoredFile.index.prefix + [shard]
        guard let file = try? disk.read(path(ofShard: shard), .index, atMost: Self.largestShard),
            file.starts(with: header), var plaintext = try? key.open(file.dropFirst(header.count), header: header)
        else { return ([], []) }
        defer { plaintext.wipe() }
        let contents: Shard? = try? ByteReader.parse(plaintext[...]) { reader in
            var (listings, records): Shard = ([], [])
            while try reader.flag() { listings.append((try reader.identifier(), try ItemMetadata(from: &reader))) }
            while try reader.flag() { records.append(try ListedRecord(from: &reader)) }
            _ = reader.rest()
            return (listings, records)
        }
        return contents ?? ([], [])
    }

    package func store(
        _ listings: [(id: ItemID, listing: ItemMetadata)], _ records: [ListedRecord] = [], inShard shard: UInt8,
        key: IndexKey
    ) throws {
        let header = StoredFile.index.prefix + [shard]
        var plaintext = ByteWriter.build { writer in
            for (id, listing) in listings where listing.name.count <= Limits.pathBytes {
                writer.flag(true)
                writer.identifier(id)
                listing.write(to: &writer)
            }
            writer.flag(false)
            for record in records {
                writer.flag(true)
                record.write(to: &writer)
            }
            writer.flag(false)
            writer.pad(toMultipleOf: Self.paddingStep)
        }
        defer { plaintext.wipe() }
        try room.take(plaintext.count)
        try disk.open(path(ofShard: shard), .replace).write(header + key.seal(plaintext, header: header), at: 0)
    }

    func deleteShards(naming ids: [ItemID]) throws {
        for shard in Set(ids.map(Self.shard)).sorted() { try disk.removeIfPresent(path(ofShard: shard)) }
    }
}
