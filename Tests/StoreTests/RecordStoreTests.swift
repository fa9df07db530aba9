import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

@Suite struct RecordStoreTests {
    private let machine: TestMachine
    private let items: ItemStore
    private let keys: TestKeys
    private let item = ItemID.random()

    init() throws {
        machine = try TestMachine()
        items = try machine.items()
        keys = TestKeys(machine.halves)
    }

    private func stage(counter: UInt32) throws -> SetEntry {
        let id = ItemID(recordOf: item.high, kind: .name, rank: counter << 16)
        return try items.stage(SealedRecord([1], id: id, item: item, epoch: 0, keys: keys))
    }

    @Test func theVectorsOpen() throws {
        let (vector, keys) = (try Vector.own("records"), TestKeys(try Halves.fromVectors()))
        for name in ["name", "albums", "taken"] {
            let (part, record) = (try vector.part(name), try SealedRecord(parsing: vector.part(name)["file"]))
            #expect(try record.id == part.id("record_id") && record.file == part["file"])
            #expect(try record.payload(keys: keys) == part["payload"])
        }
        let filings = try AlbumFilings(parsing: vector.part("albums")["payload"])
        #expect(filings.albums(with: AlbumFilings()) == [Array("Best".utf8), Array("Rome".utf8)])
    }

    @Test(arguments: [UInt8(1), 128]) func aRecordOpensOnlyWhole(kind: UInt8) throws {
        let (id, payload) = (ItemID(recordOf: item.high, kind: RecordKind(rawValue: kind), rank: 5), randomBytes(40))
        let file = try SealedRecord(payload, id: id, item: item, epoch: 0, keys: keys).file
        #expect(try SealedRecord(parsing: file).payload(keys: keys) == payload)
        for index in file.indices.dropLast(Checksum.size) {
            #expect(throws: StoreError.self) { try SealedRecord(parsing: file.flipped(at: index)).payload(keys: keys) }
        }
    }

    @Test func whatThePartnerBeganUnderARecordsIDNeverReachesIt() throws {
        let id = ItemID(recordOf: item.high, kind: .name, rank: 1 << 16)
        var incoming: IncomingItem? = try IncomingItem(SetEntry(id: id, size: 2 << 20), resumingAt: 0, in: items)
        try incoming?.append(randomBytes(200)[...])
        #expect(try items.commit([stage(counter: 1)]).count == 1)
        incoming = nil
        #expect(try items.record(id).payload(keys: keys) == [1])
    }

    @Test func onlyTheHighestStaysInWhateverOrderTheyCome() throws {
        let staged = try [2, 9, 4].map(stage)
        #expect(try items.commit(staged) == [staged[1]])
        #expect(try items.commit([stage(counter: 3)]).isEmpty)
        #expect(staged.map { machine.home.exists(machine.path(of: $0, in: "records")) } == [false, true, false])
        #expect(try machine.items().look { $0.entries } == [staged[1]])
        #expect(items.look { $0.itemCount == 0 && $0.fingerprint == Fingerprint(of: [staged[1]]) })
    }

    @Test func aRecordThatComesAfterTheRemovalIsDropped() throws {
        let late = try stage(counter: 1)
        try items.note([late])
        try items.remove([item])
        #expect(try items.commit([late]).isEmpty && items.stagedIDs().isEmpty)
        #expect(try machine.items().look { $0.entries } == [SetEntry(removing: item)])
    }

    @Test func theLedgerDoesNotGrowWithSupersededRecords() throws {
        try items.note((1...2_000).map { SetEntry(id: ItemID(recordOf: item.high, kind: .name, rank: $0), size: 400) })
        let latest = try items.commit([stage(counter: 1)])
        #expect(try machine.items().look { $0.entries } == latest)
        #expect(try machine.home.read(machine.ledgerPath).count < 200)
    }

    /// Each side acts on what it last heard of the other, and the filings travel as bytes.
    @Test(arguments: 0..<20) func filingsFollowEachChangeAndStaySmall(seed: Int) throws {
        var dice = SeededRandom(seed: seed)
        var (sides, heard) = ([AlbumFilings(), AlbumFilings()], [AlbumFilings(), AlbumFilings()])
        for _ in 0..<200 {
            let (side, album) = (Int.random(in: 0...1, using: &dice), [UInt8.random(in: 65...67, using: &dice)])
            if Bool.random(using: &dice) { heard[side] = try AlbumFilings(parsing: sides[1 - side].payload) }
            let (isAdding, before) = (Bool.random(using: &dice), Set(sides[side].albums(with: heard[side])))
            sides[side] = try #require(
                sides[side].filing(into: isAdding ? album : nil, outOf: isAdding ? nil : album, with: heard[side]))
            #expect(
                Set(sides[side].albums(with: heard[side]))
                    == (isAdding ? before.union([album]) : before.subtracting([album])))
            #expect(sides[side].payload.count <= 4 + 3 * (11 + 8))
        }
    }
}
