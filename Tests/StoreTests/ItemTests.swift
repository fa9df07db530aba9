import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct ItemTests {
    private static let chunk = ItemFormat.chunkSize
    /// Around the smallest padding, a chunk, and the four chunks that are written at once.
    private static let edgeSizes: [Int] = [1, 256, chunk, 2 * chunk, 4 * chunk, 8 * chunk].flatMap {
        [$0 - 1, $0, $0 + 1]
    }

    let machine: TestMachine
    let items: ItemStore
    let keys: TestKeys

    init() throws {
        machine = try TestMachine()
        items = try machine.items()
        keys = TestKeys(machine.halves)
    }

    private func content(_ size: Int) -> [UInt8] {
        var random = SeededRandom(seed: size)
        return random.bytes(size)
    }

    private func reader(_ entry: SetEntry) throws -> ItemReader {
        try ItemReader(entry.id, file: items.open(entry.id), keys: keys)
    }

    /// The header and list section, and each sealed chunk, of an item whose content fills whole chunks.
    private func parts(of entry: SetEntry) throws -> (front: [UInt8], chunks: [[UInt8]]) {
        let file = try machine.home.read(machine.path(of: entry))
        let start = ItemHeader.size + (try ItemHeader(parsing: Array(file.prefix(ItemHeader.size))).sealedListSize)
        return (
            Array(file[..<start]), Array(file[start...].dropLast(Checksum.size)).pieces(of: ItemFormat.sealedChunkSize)
        )
    }

    /// With a correct checksum, as anyone could give it.
    private func forge(_ entry: SetEntry, from parts: [[UInt8]]) throws {
        let body = parts.flatMap { $0 }
        try machine.home.write(body + body.withUnsafeBytes { Checksum.of($0).bytes }, to: machine.path(of: entry))
        try items.checkChecksum(of: entry.id) { _ in }
    }

    @Test(arguments: [false, true]) func edgeSizesComeBackExactly(isStream: Bool) throws {
        let writer = ItemWriter(store: items, keys: keys)
        for size in Self.edgeSizes.reversed() {
            let staged = try isStream ? writer.stage(streaming: content(size)) : writer.stage(content(size))
            let entry = try items.commit([staged])[0]
            let reader = try reader(entry)
            let isSame = try reader.allContent() == content(size)
            #expect(isSame, "\(size) bytes")
            #expect(reader.listing == ItemMetadata(size: size))
            #expect(try reader.content(at: size).isEmpty)
            #expect(try items.open(entry.id).size() == entry.size)
            try reader.authenticate { _ in }
            try items.checkChecksum(of: entry.id) { _ in }
        }
    }

    @Test func aSourceThatShrinksOrGrowsIsRefusedAndLeavesNothing() throws {
        let writer = ItemWriter(store: items, keys: keys)
        for size in Self.edgeSizes {
            for actual in [0, size - 1, size + 1, size + 4 * Self.chunk] where actual >= 0 && actual != size {
                #expect(throws: StoreError.sourceChanged, "\(size) became \(actual)") {
                    try writer.stage([UInt8](repeating: 1, count: actual), as: ItemMetadata(size: size))
                }
            }
        }
        #expect(try items.stagedIDs().isEmpty)
    }

    @Test func anItemPastTheLimitIsRefusedBeforeAnyRead() {
        #expect(throws: StoreError.limit(.itemBytes)) {
            try ItemWriter(store: items, keys: keys).stage([], as: ItemMetadata(size: Limits.itemBytes + 1))
        }
    }

    @Test func cutReorderedExtendedAndSwappedChunksAreCaught() throws {
        let (entry, twin) = try (
            machine.add(content(2 * Self.chunk), to: items), machine.add(content(2 * Self.chunk), to: items)
        )
        let ((front, chunks), other) = try (parts(of: entry), parts(of: twin))
        try #require(chunks.count == 3)
        let otherList = Array(front.prefix(ItemHeader.size) + other.front.dropFirst(ItemHeader.size))
        let forgeries: [(kind: String, parts: [[UInt8]], touchesContent: Bool)] = [
            ("cut before the empty last chunk", [front, chunks[0], chunks[1]], false),
            ("cut in the middle", [front, chunks[0], chunks[2]], true),
            ("reordered", [front, chunks[1], chunks[0], chunks[2]], true),
            ("repeated", [front, chunks[0], chunks[0], chunks[2]], true),
            ("extended", [front] + chunks + [chunks[2]], false),
            ("a twin's chunk", [front, chunks[0], other.chunks[1], chunks[2]], true),
            ("a twin's last chunk", [front, chunks[0], chunks[1], other.chunks[2]], false),
            ("a twin's list section", [otherList] + chunks, true),
        ]
        for (kind, parts, touchesContent) in forgeries {
            try forge(entry, from: parts)
            #expect(throws: StoreError.damaged(.item), "\(kind)") { try reader(entry).authenticate { _ in } }
            let read = try? reader(entry).allContent()
            let isAsExpected = read == (touchesContent ? nil : content(2 * Self.chunk))
            #expect(isAsExpected, "\(kind)")
        }
    }

    @Test func anotherItemsFileIsNotTakenForThisOne() throws {
        let (entry, other) = try (machine.add([1], to: items), machine.add([2], to: items))
        try machine.home.write(machine.home.read(machine.path(of: other)), to: machine.path(of: entry))
        #expect(throws: StoreError.damaged(.item)) { try reader(entry) }
        #expect(throws: StoreError.damaged(.item)) { try items.checkChecksum(of: entry.id) { _ in } }
    }

    @Test func aRangeIsReadWithoutTheChunksBeforeIt() throws {
        let entry = try machine.add(content(2 * Self.chunk), to: items)
        let (front, chunks) = try parts(of: entry)
        try forge(entry, from: [front, chunks[0].flipped(at: 0), chunks[1], chunks[2]])
        let (reader, end) = (try reader(entry), Array(content(2 * Self.chunk).suffix(10)))
        #expect(try Array(reader.content(at: 2 * Self.chunk - 10)) == end)
        #expect(throws: StoreError.damaged(.item)) { try reader.content(at: 0) }
        #expect(try Array(reader.content(at: 2 * Self.chunk - 10)) == end)
    }

    @Test func everyFlippedByteAndEveryCutIsFound() throws {
        let entry = try machine.add(content(100), to: items)
        let file = try machine.home.read(machine.path(of: entry))
        for index in file.indices {
            for (damaged, isSealed) in [
                (file.flipped(at: index), index < file.count - Checksum.size), (Array(file[..<index]), true),
            ] {
                try machine.home.write(damaged, to: machine.path(of: entry))
                #expect(throws: StoreError.damaged(.item)) { try items.checkChecksum(of: entry.id) { _ in } }
                if isSealed { #expect(throws: StoreError.self) { try reader(entry).authenticate { _ in } } }
            }
        }
    }

    @Test func aThumbnailOpensOnlyWholeAndGoesWithItsItem() throws {
        let (entry, other) = try (machine.add([1], to: items), machine.add([2], to: items))
        let (path, item) = (machine.path(of: entry, in: "thumbnails"), try reader(entry))
        try items.storeThumbnail(content(50), of: item)
        #expect(try items.thumbnail(of: item) == content(50))
        let file = try machine.home.read(path)
        try machine.home.write(file, to: machine.path(of: other, in: "thumbnails"))
        #expect(try items.thumbnail(of: reader(other)) == nil)
        for damaged in file.indices.flatMap({ [file.flipped(at: $0), Array(file[..<$0])] }) {
            try machine.home.write(damaged, to: path)
            #expect(try items.thumbnail(of: item) == nil)
        }
        try items.remove([entry.id])
        #expect(!machine.home.exists(path))
    }

    @Test func anIndexShardOpensOnlyWholeAndGoesWithAnyOfItsItems() throws {
        let (entry, key) = (try machine.add([1], to: items), IndexKey.random())
        let shard = ItemStore.shard(of: entry.id)
        let path = "\(machine.safePath)/index/\([shard].hex)"
        try items.store([(entry.id, ItemMetadata(size: 1))], inShard: shard, key: key)
        #expect(items.listings(inShard: shard, key: key).map(\.listing) == [ItemMetadata(size: 1)])
        let file = try machine.home.read(path)
        for index in file.indices {
            try machine.home.write(file.flipped(at: index), to: path)
            #expect(items.listings(inShard: shard, key: key).isEmpty)
        }
        try items.remove([entry.id])
        #expect(!machine.home.exists(path))
    }

    @Test func aNewerItemIsNotGuessedAt() throws {
        let entry = try machine.add([1], to: items)
        try machine.home.write(machine.home.read(machine.path(of: entry)).flipped(at: 9), to: machine.path(of: entry))
        #expect(throws: StoreError.newerVersion(.item)) { try reader(entry) }
    }

    @Test func aLockEndsReadingEvenOfAChunkAlreadyDecrypted() throws {
        let reader = try reader(machine.add([1, 2], to: items))
        _ = try reader.content(at: 0)
        keys.isLocked.withLock { $0 = true }
        #expect(throws: TestKeys.Locked.self) { try reader.content(at: 1) }
        #expect(throws: TestKeys.Locked.self) { try ItemWriter(store: items, keys: keys).stage([1]) }
    }

    @Test(arguments: [false, true]) func aBrokenTransferResumesAndATornOneIsNoticed(isTorn: Bool) throws {
        let entry = try machine.add(content(1000), to: items)
        let (file, partner) = try (machine.home.read(machine.path(of: entry)), TestMachine())
        try partner.items().note([entry])
        var first = try IncomingItem(entry, resumingAt: 0, in: partner.items())
        try first.append((isTorn ? file.flipped(at: 500) : file)[..<700])
        #expect(!first.isWhole)

        let later = try partner.items()
        #expect(later.look { $0.entries }.isEmpty)
        #expect(later.resumeOffset(of: entry) == 700)
        var second = try IncomingItem(entry, resumingAt: 700, in: later)
        try second.append(file[700...])
        #expect(second.isWhole == !isTorn)
        withExtendedLifetime(partner) {}
    }
}
