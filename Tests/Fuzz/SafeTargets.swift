import PairSafeCrypto
import PairSafeProtocol

@testable import PairSafeStore

extension Target {
    /// The plaintext of a block of the log. The blocks themselves are the ledger's.
    static func log() -> Target {
        let line = LogLine(date: 1, .read, by: .initiator, item: fixedID(1), name: bytes("Rome/a.jpg"))
        return Target(name: "log", seeds: [ByteWriter.build(line.write)]) { input in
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

    static func addingPlan() -> Target {
        let file = AddingPlans.File(name: bytes("Rome/a.jpg"), size: 700)
        return Target(name: "adding-plan", seeds: [ByteWriter.build(file.write)]) { input in
            let parsed = try ByteReader.parse(input[...], AddingPlans.File.init(from:))
            check(ByteWriter.build(parsed.write) == input, "a line has one encoding")
        }
    }

    /// The input is a drop's ID and its two boxes, which a partner can sign whatever they hold.
    static func drop() throws -> Target {
        let (own, other, safe): (Half, Half, SafeID) = (fixedKey(1), fixedKey(2), fixedID(1))
        let (ownKeys, otherKeys) = (own.publicKeys(of: safe), other.publicKeys(of: safe))
        let epoch = Epoch(own: ownKeys, partner: otherKeys, key: own.joined(with: other), earlier: [])
        let theirs = Epoch(own: otherKeys, partner: ownKeys, key: own.joined(with: other), earlier: [])
        let (seal, _) = try DropSeal.make(by: .responder, half: other, safe: safe, epoch: theirs)
        return Target(name: "drop", seeds: [seal.id.bytes + seal.bytes.dropLast(SigningKey.signatureSize)]) { input in
            guard input.count >= 16 else { throw Refused() }
            let (id, boxes) = (ItemID(prefixOf: input), Array(input.dropFirst(16)))
            let signature = other.holderKey(of: safe).sign(
                Label.drop.bytes + safe.bytes + id.bytes + epoch.tag.bytes + boxes)
            let parsed = try ByteReader.parse((boxes + signature)[...]) { try DropSeal(id: id, from: &$0) }
            guard parsed.share(of: .initiator, half: own, safe: safe, epoch: epoch) != nil else { throw Refused() }
            check(DropSeal.dropper(of: id) == .responder, "the partner cannot sign for our side")
        }
    }
}
