import Foundation
import PairSafeCrypto
import PairSafeStore
import TestSupport
import Testing

struct HomeTests {
    let machine: TestMachine
    var home: TestHome { machine.home }

    init() throws { machine = try TestMachine() }

    private func expectEveryDamageFound(in kind: StoredFile, _ file: [UInt8], by read: ([UInt8]) throws -> Void) throws
    {
        try read(file)
        for index in file.indices {
            #expect(throws: StoreError.afterFlip(at: index, of: kind)) { try read(file.flipped(at: index)) }
            #expect(throws: StoreError.damaged(kind)) { try read(Array(file[..<index])) }
        }
        #expect(throws: StoreError.damaged(kind)) { try read(file + [0]) }
        #expect(throws: StoreError.newerVersion(kind)) {
            try read(kind.prefix(version: kind.version + 1) + randomBytes(200))
        }
    }

    @Test func rotInTheKeyFileIsNeverTakenForAWrongPassphrase() throws {
        try expectEveryDamageFound(in: .key, home.read("key")) {
            _ = try KeyFile(parsing: $0)
        }
    }

    @Test func rotAnywhereInTheStateIsFound() throws {
        let key = machine.root.metadataKey
        try expectEveryDamageFound(in: .state, home.read("\(machine.root.folderName)/state")) {
            _ = try MachineState(file: $0, key: key)
        }
    }

    @Test func rotAnywhereInAHalfIsFound() throws {
        try expectEveryDamageFound(in: .half, home.read(machine.halfPath)) {
            try home.write($0, to: machine.halfPath)
            _ = try machine.half()
        }
    }

    @Test func aForgedCostIsRefusedOrOpensNothing() throws {
        func forged(at index: Int) throws -> KeyFile {
            let body = Array(try home.read("key").flipped(at: index).dropLast(16))
            return try KeyFile(parsing: body + sha256(body).prefix(16))
        }
        #expect(throws: StoreError.damaged(.key)) { try forged(at: 10) }
        #expect(throws: StoreError.damaged(.key)) { try forged(at: 14) }
        try home.write(forged(at: 17).bytes, to: "key")
        #expect(throws: StoreError.wrongPassphrase) { try home.folder.openRoot(with: TestHome.passphrase) }
    }

    @Test func aHalfThatSomeoneElseSealedIsRefused() throws {
        let plaintext = try machine.root.shareKey.unbox(Array(home.read(machine.halfPath).dropFirst(10))).exposed
        let box = try machine.root.shareKey.publicKey.box(Secret(plaintext.flipped(at: plaintext.count - 1)))
        try home.write(StoredFile.half.prefix + box, to: machine.halfPath)
        #expect(throws: StoreError.damaged(.half)) { try machine.half() }
    }

    @Test func aHalfIsNeverOverwrittenButAMoveMendsADamagedOne() throws {
        let (file, epoch) = (try home.read(machine.halfPath), machine.halves.anasEpoch)
        #expect(throws: (any Error).self) { try machine.store.store(.random(), of: machine.safe, epoch: epoch) }
        #expect(try home.read(machine.halfPath) == file)
        try home.write(file.flipped(at: 50), to: machine.halfPath)
        try machine.store.adopt(machine.halves.ana, of: machine.safe, epoch: epoch, shareKey: machine.root.shareKey)
        #expect(try machine.half().exposed == machine.halves.ana.exposed)
        #expect(try home.read(machine.halfPath + ".damaged") == file.flipped(at: 50))
    }

    @Test func aNewPassphraseOpensTheSameRootAndTheOldOneNothing() throws {
        let (new, keySlot) = (
            Secret(Array("new".utf8)), KeySlotEditor(home: home.folder, slot: .owner, root: machine.root)
        )
        #expect(throws: StoreError.wrongPassphrase) {
            try keySlot.changePassphrase(from: new, to: new)
        }
        try keySlot.changePassphrase(from: TestHome.passphrase, to: new)
        #expect(try home.folder.openRoot(with: new).exposed == machine.root.exposed)
        #expect(throws: StoreError.wrongPassphrase) { try home.folder.openRoot(with: TestHome.passphrase) }
    }

    @Test func aLostKeyFileIsDamageAndNotAFreshHome() throws {
        try home.remove("key")
        #expect(throws: StoreError.damaged(.key)) { try home.folder.isSetUp() }
    }

    @Test func oneCommandWritesAtATimeWhileOthersRead() throws {
        #expect(throws: StoreError.busy(holder: "init")) { try home.folder.lock(for: "open", patience: .zero) }
        let reader = try machine.store.reopened(holding: nil)
        #expect(reader.state.safes == [machine.safe])
        #expect(throws: StoreError.readOnly) { try reader.update { _ in } }
        #expect(throws: StoreError.readOnly) { try reader.items(of: machine.safe.id).remove([.random()]) }
    }

    @Test func aChangePastALimitChangesNothing() throws {
        #expect(throws: StoreError.limit(.partners)) {
            try machine.store.update { state in for _ in 0..<Limits.partners { _ = state.link(.random(), name: "x") } }
        }
        #expect(machine.store.state.partners.count == 1)
        #expect(try machine.store.reopened(holding: nil).state.partners.count == 1)
    }

    @Test func destroyingLeavesATombstoneWhichAlsoClearsFilesThatReturn() throws {
        let half = try home.read(machine.halfPath)
        try machine.store.destroy([machine.safe.id])
        #expect(!home.exists(machine.safePath))
        try home.write(half, to: machine.halfPath)
        let state = try machine.store.reopened(holding: machine.store.requireLock()).state
        #expect(state.safes.isEmpty && state.tombstones.map(\.safe) == [machine.safe.id])
        #expect(!home.exists(machine.safePath))
    }

    @Test func aHalfThatTheStateDoesNotKnowIsLeftAlone() throws {
        try machine.store.update { $0.safes = [] }
        _ = try machine.store.reopened(holding: machine.store.requireLock())
        #expect(try machine.half().exposed == machine.halves.ana.exposed)
    }

    @Test func erasingTakesOnlyWhatIsOurs() throws {
        let foreign = "\(SafeID.random().hex)/photo.jpg"
        try home.write([1], to: foreign)
        try home.write(home.read("key"), to: "key.new")
        try home.folder.erase(holding: machine.store.requireLock())
        #expect(try !home.folder.isSetUp())
        #expect([foreign, machine.root.folderName, "key", "key.new", "key.erased"].filter(home.exists) == [foreign])
    }

    @Test func noFileShowsContentANameOrAKey() throws {
        let content = Array("a very private letter".utf8)
        _ = try machine.add(content, to: machine.items())
        let secrets = [
            content, ItemMetadata(size: 0).name, Array("holiday".utf8), Array("benjamin".utf8), machine.root.exposed,
            machine.halves.ana.exposed, machine.store.state.partners[0].links[0].handover.exposed,
        ]
        let paths = try FileManager.default.subpathsOfDirectory(atPath: home.url.path)
        let files = paths.compactMap { try? home.read($0) }
        try #require(files.count >= 5)
        for bytes in files + paths.map({ Array($0.utf8) }) {
            #expect(secrets.allSatisfy { Data(bytes).range(of: Data($0)) == nil })
        }
    }
}
