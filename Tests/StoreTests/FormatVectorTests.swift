import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct FormatVectorTests {
    let storage: Vector
    let keys: Vector
    let halves: Halves

    init() throws { (storage, keys, halves) = try (Vector.own("storage"), Vector.own("keys"), Halves.fromVectors()) }

    private func listing(size: Int) throws -> ItemMetadata {
        let item = try storage.part("item")
        return try ItemMetadata(
            name: Array(item.text("name").utf8), size: size, modifiedSeconds: Int64(item.number("modified_seconds")),
            modifiedNanoseconds: UInt32(item.number("modified_nanoseconds")), added: Int64(item.number("added")),
            adder: .initiator)
    }

    private func encrypt(_ content: [UInt8]) throws -> [UInt8] {
        let machine = try TestMachine(halves: halves)
        let writer = try ItemWriter(store: machine.items(), keys: TestKeys(halves, fixedID: keys.id("item_id")))
        let entry = try writer.stage(content, as: listing(size: content.count))
        return try machine.home.read(machine.path(of: entry, in: "incoming"))
    }

    @Test func sizesArePaddedAsInTheVectors() throws {
        for vector in try storage.list("padded_sizes") {
            #expect(try ItemFormat.paddedSize(of: vector.number("size")) == vector.number("padded"))
        }
    }

    @Test func itemsAreWrittenAsInTheVectors() throws {
        let (small, large) = try (storage.part("item"), storage.part("two_chunk_item"))
        #expect(try encrypt(small["content"]) == small["file"])
        let content = (0..<(try large.number("size"))).map { UInt8($0 % 251) }
        #expect(try sha256(encrypt(content)) == large["file_sha256"])
    }

    @Test func theVectorsHomeIsReadFromPassphraseToContent() throws {
        let home = TestHome()
        defer { withExtendedLifetime(home) {} }
        for file in try storage.list("home") { try home.write(file["bytes"], to: file.text("path")) }
        let root = try home.folder.openRoot(with: Secret(Array(storage.text("passphrase").utf8)))
        let store = try MachineStore(home: home.folder, root: root, lock: nil)
        let partner = try #require(store.state.partners.first)
        #expect([store.state.name, partner.name] == ["ana", "ben"])
        #expect(try partner.links.map(\.handover.exposed) == [keys["handover"]])
        #expect(try store.state.tombstones.map(\.safe) == [storage.id("destroyed_safe_id")])

        var safe = KnownSafe(named: "holiday", with: partner.id, halves: halves)
        (safe.standing, safe.openings, safe.confirmedOpenings) = (.ready, 7, 6)
        #expect(store.state.safes == [safe])
        #expect(try ByteWriter.build { safe.write(to: &$0, layout: .first) } == Vector.own("move")["safe_record"])
        #expect(try store.half(of: safe, epoch: safe.epochs[0], shareKey: root.shareKey).exposed == halves.ana.exposed)

        let (items, id) = (try store.items(of: safe.id), try keys.id("item_id") as ItemID)
        #expect(!items.wasLedgerDamaged)
        #expect(try items.look { [$0.ids(.held), $0.ids(.removed)] } == [[id], [storage.id("removed_item_id")]])
        try items.checkChecksum(of: id) { _ in }
        let (reader, content) = try (
            ItemReader(id, file: items.open(id), keys: TestKeys(halves)), storage.part("item")["content"]
        )
        #expect(try reader.listing == listing(size: content.count))
        #expect(try reader.allContent() == content)
        #expect(try items.thumbnail(of: reader) == storage["thumbnail"])
        let cached = try items.listings(inShard: ItemStore.shard(of: id), key: keys.key("index_key"))
        #expect(cached.map(\.id) == [id] && cached.map(\.listing) == [reader.listing])

        var log: [LogLine] = []
        try items.readLog(keys: [keys.key("log_key")]) { log.append($0) }
        let (date, name) = (reader.listing.added, reader.listing.name)
        #expect(
            log == [
                LogLine(date: date, .opened, by: nil),
                LogLine(date: date, .added, by: .initiator, item: id, name: name),
            ])
    }
}
