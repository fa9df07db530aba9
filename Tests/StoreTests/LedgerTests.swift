import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct LedgerTests {
    /// A block of one line: marker, length, nonce, line and tag.
    private static let blockSize = 8 + 2 + 12 + 33 + 16

    let machine: TestMachine
    let ids = (1...4).map { ItemID(high: $0, low: 0) }

    init() throws { machine = try TestMachine() }

    /// A ledger with the removals of the first three IDs, one to a block.
    private func threeBlocks() throws -> [UInt8] {
        let items = try machine.items()
        for id in ids.prefix(3) { try items.remove([id]) }
        let file = try machine.home.read(machine.ledgerPath)
        try #require(file.count == StoredFile.prefixSize + 3 * Self.blockSize)
        return file
    }

    private func load(_ file: [UInt8], mending: Bool = false) throws -> ItemStore {
        try machine.home.write(file, to: machine.ledgerPath)
        return try mending ? machine.items() : machine.store.reopened(holding: nil).items(of: machine.safe.id)
    }

    @Test func aWriteTornAnywhereCostsOnlyItselfAndIsNoDamage() throws {
        let file = try threeBlocks()
        for count in StoredFile.prefixSize..<file.count {
            let items = try load(Array(file[..<count]))
            #expect(!items.wasLedgerDamaged)
            #expect(
                items.look { $0.ids(.removed) } == Array(ids.prefix((count - StoredFile.prefixSize) / Self.blockSize)))
        }
    }

    @Test func theNextAppendCutsATornWriteOff() throws {
        try load(threeBlocks().dropLast(5) + [UInt8](repeating: 0, count: 4096), mending: true).remove([ids[3]])
        let items = try machine.items()
        #expect(!items.wasLedgerDamaged)
        #expect(items.look { $0.ids(.removed) } == [ids[0], ids[1], ids[3]])
    }

    @Test func aFlippedByteCostsOnlyItsBlockAndIsReported() throws {
        let file = try threeBlocks()
        for index in 0..<(file.count - Self.blockSize) {
            let lost = index < StoredFile.prefixSize ? nil : ids[(index - StoredFile.prefixSize) / Self.blockSize]
            let items = try load(file.flipped(at: index))
            #expect(items.wasLedgerDamaged)
            #expect(items.look { $0.ids(.removed) } == ids.prefix(3).filter { $0 != lost })
        }
    }

    @Test func rotInTheLastBlockCountsAsATornWrite() throws {
        let file = try threeBlocks()
        for index in file.indices.suffix(Self.blockSize) {
            #expect(try load(file.flipped(at: index)).look { $0.ids(.removed) } == [ids[0], ids[1]])
        }
    }

    @Test func aDamagedLedgerIsRewrittenOnce() throws {
        #expect(try load(threeBlocks().flipped(at: 40), mending: true).wasLedgerDamaged)
        let items = try machine.items()
        #expect(!items.wasLedgerDamaged)
        #expect(items.look { $0.ids(.removed) } == [ids[1], ids[2]])
    }

    @Test func aNewerLedgerIsLeftAsItIs() throws {
        let newer = Array("PSAFELDG".utf8) + [0, 2] + randomBytes(100)
        #expect(throws: StoreError.newerVersion(.ledger)) { try load(newer, mending: true) }
        #expect(try machine.home.read(machine.ledgerPath) == newer)
    }

    @Test func anotherMachinesLedgerRemovesNothing() throws {
        let other = try TestMachine(halves: machine.halves)
        try other.items().remove(ids)
        #expect(try load(other.home.read(other.ledgerPath)).look { $0.itemRows.isEmpty })
    }

    @Test func aLostLedgerIsRebuiltFromTheFiles() throws {
        let entry = try machine.add([1], to: machine.items())
        try machine.home.remove(machine.ledgerPath)
        let items = try machine.items()
        #expect(items.wasLedgerDamaged)
        #expect(items.look { $0.entries } == [entry])
    }

    @Test func aMissingFileIsDamageAndNeverARemoval() throws {
        let entry = try machine.add([1], to: machine.items())
        try machine.home.remove(machine.path(of: entry))
        let index = try machine.items().look { $0 }
        #expect(index.standing(of: entry.id) == .missing)
        #expect(index.entries.isEmpty && index.fingerprint == Fingerprint())
    }

    @Test func aRemovedItemNeverComesBack() throws {
        let items = try machine.items()
        let entry = try machine.add([1], to: items)
        let file = try machine.home.read(machine.path(of: entry))
        #expect(try items.remove([entry.id, entry.id]) == [SetEntry(removing: entry.id)])
        try items.note([entry])
        try machine.home.write(file, to: machine.path(of: entry, in: "incoming"))
        #expect(try items.commit([entry]).isEmpty)

        try machine.home.write(file, to: machine.path(of: entry))
        let index = try machine.items().look { $0 }
        #expect(index.entries == [SetEntry(removing: entry.id)])
        #expect(index.fingerprint == Fingerprint(of: index.entries))
        #expect(!machine.home.exists(machine.path(of: entry)))
    }

    @Test func anItemThatWasNeverCommittedIsSweptAway() throws {
        _ = try ItemWriter(store: machine.items(), keys: TestKeys(machine.halves)).stage([1])
        let items = try machine.items()
        #expect(try items.stagedIDs().isEmpty)
        #expect(items.look { $0.itemRows.isEmpty })
    }
}
