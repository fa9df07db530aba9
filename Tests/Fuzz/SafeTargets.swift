import PairSafeCrypto
import PairSafeProtocol

@testable import PairSafeStore

extension Target {
    /// The plaintext of a block of the log. The blocks themselves are the ledger's.
    static func log() -> Target {
        let line = LogLine(date: 1, .read, by: .initiator, item: fixedID(1), name: bytes("Rome/a.jpg"))
        let refusal = LogLine(date: 1, .declined, by: .responder, about: .readLimit(3))
        return Target(name: "log", seeds: [line, refusal].map { ByteWriter.build($0.write) }) { input in
            let parsed = try ByteReader.parse(input[...], LogLine.init(from:))
            check(ByteWriter.build(parsed.write) == input, "a line has one encoding")
        }
    }

    static func logMark() -> Target {
        Target(
            name: "log-mark",
            seeds: [
                ByteWriter.build {
                    $0.size(10)
                    $0.size(300)
                } + filler(Checksum.size) + [1]
            ]
        ) { input in
            let parsed = try ByteReader.parse(input[...], LogMarks.Mark.init(from:))
            check(ByteWriter.build(parsed.write) == input, "a mark has one encoding")
        }
    }

    static func closedRemovals() -> Target {
        func plaintext(_ notes: [ClosedRemovals.Note]) -> [UInt8] {
            ByteWriter.build { $0.list(notes) { $1.write(to: &$0) } }
        }
        let seed = plaintext([ClosedRemovals.Note(item: fixedID(1), isByPartner: true)])
        return Target(name: "closed-removals", seeds: [seed]) { input in
            let notes = try ClosedRemovals.notes(in: input)
            check(plaintext(notes) == input, "the notes have one encoding")
        }
    }

    static func addingPlan() -> Target {
        let file = AddingPlans.File(name: bytes("Rome/a.jpg"), size: 700)
        return Target(name: "adding-plan", seeds: [ByteWriter.build(file.write)]) { input in
            let parsed = try ByteReader.parse(input[...], AddingPlans.File.init(from:))
            check(ByteWriter.build(parsed.write) == input, "a line has one encoding")
        }
    }

    /// The input is a drop's ID, its two boxes and any ciphertext, which a partner can sign whatever they hold.
    static func drop() throws -> Target {
        let (own, other, safe): (Half, Half, SafeID) = (fixedKey(1), fixedKey(2), fixedID(1))
        let (ownKeys, otherKeys) = (own.publicKeys(of: safe), other.publicKeys(of: safe))
        let epoch = Epoch(own: ownKeys, partner: otherKeys, key: own.joined(with: other), earlier: [])
        let theirs = Epoch(own: otherKeys, partner: ownKeys, key: own.joined(with: other), earlier: [])
        let hybridKeys = MLKEM.isAvailable ? [nil, try own.hybridDropKey(of: safe).publicKey] : [nil]
        let seeds = try hybridKeys.map { key in
            let (seal, _) = try DropSeal.make(by: .responder, half: other, safe: safe, epoch: theirs, hybridKey: key)
            return seal.id.bytes + seal.bytes.dropLast(SigningKey.signatureSize) + (seal.ciphertext ?? [])
        }
        return Target(name: "drop", seeds: seeds) { input in
            guard input.count >= 16 else { throw Refused() }
            let (id, signed) = (ItemID(prefixOf: input), Array(input.dropFirst(16)))
            let signature = other.holderKey(of: safe).sign(
                Label.drop.bytes + safe.bytes + id.bytes + epoch.tag.bytes + signed)
            let trailer = Array(signed.dropFirst(256) + signed.prefix(256) + signature)
            guard let parsed = DropSeal(id: id, ending: trailer, safe: safe, epoch: theirs) else { throw Refused() }
            guard parsed.share(of: .initiator, half: own, safe: safe, epoch: epoch) != nil else { throw Refused() }
            check(DropSeal.dropper(of: id) == .responder, "the partner cannot sign for our side")
        }
    }
}
