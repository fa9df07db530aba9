import PairSafeCrypto
import PairSafeStore
import PairSafeSystem
import TestSupport
import Testing

struct GuardFormatTests {
    @Test(arguments: 0..<40) func notesAndAttemptsSurviveARoundTrip(_ seed: Int) throws {
        let pins = seed % 3 == 0 ? nil : PINHashes(cost: TestHome.cost)
        var note = GuardNote(name: String(repeating: "x", count: 3 * seed + 3), isFresh: seed % 2 == 0, pins: pins)
        (note.hasDuressPassphrase, note.hasDecoy) = (seed % 5 < 2, seed % 7 < 3)
        #expect(try GuardNote(parsing: note.bytes) == note)

        let record = (0..<seed).reduce(AttemptHistory()) {
            $0.addingStrike(at: Boot(id: "", milliseconds: seed * $1), on: Int64(seed - 7 * $1))
        }
        #expect(try AttemptHistory(parsing: record.bytes) == record)
        #expect(throws: StoreError.self) { try AttemptHistory(parsing: record.bytes.flipped(at: seed * 13)) }
    }

    @Test func thePINCannotBeCutOutOfTheKeyFile() throws {
        let machine = try TestMachine()
        let home = machine.home
        try KeySlotEditor(home: home.folder, slot: .owner, root: machine.root).setPIN(Secret(Array("480291".utf8)))
        #expect(throws: StoreError.guarded(.pinNeeded)) { try home.folder.openRoot(with: TestHome.passphrase) }
        let body = Array(try home.read("key").flipped(at: 240).dropLast(16))
        try home.write(body + sha256(body).prefix(16), to: "key")
        #expect(throws: StoreError.damaged(.key)) { try home.folder.openRoot(with: TestHome.passphrase) }
    }
}
