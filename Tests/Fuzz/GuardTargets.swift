import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

extension Target {
    /// A note's plaintext, which holds the PIN hashes as a move sends them.
    static func guardNote() -> Target {
        let notes = [nil, PINHashes(cost: .standard)].map { GuardNote(name: "ana", isFresh: false, pins: $0) }
        return Target(name: "guard-note", seeds: notes.map(\.bytes)) { input in
            check(try GuardNote(parsing: input).bytes == input, "a note has one encoding")
        }
    }

    static func attempts() -> Target {
        let now = Boot(id: "", milliseconds: 5000)
        let file = (0..<6).reduce(AttemptHistory()) { $0.addingStrike(at: now, on: Int64($1)) }.bytes
        return Target(name: "attempts", seeds: [Sealing.raw + file, Sealing.sealed + file.dropLast(16)]) { input in
            let record = try AttemptHistory(parsing: Sealing.apply(to: input) { $0 + sha256($0).prefix(16) })
            check((0...3600).contains(record.secondsToWait(at: now)), "no record keeps the owner out for good")
            let next = record.addingStrike(at: now, on: 0)
            check(try AttemptHistory(parsing: next.bytes) == next, "a strike can be added")
        }
    }
}
