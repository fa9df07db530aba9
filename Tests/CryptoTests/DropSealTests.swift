import TestSupport
import Testing

@testable import PairSafeCrypto

struct DropSealTests {
    private let halves: Halves
    private let vector: Vector

    init() throws { (halves, vector) = try (Halves.fromVectors(), Vector.own("extended")) }

    private func key(of seal: DropSeal) throws -> [UInt8] {
        let anas = try #require(
            seal.share(of: .initiator, half: halves.ana, safe: halves.safe, epoch: halves.anasEpoch))
        let bens = try #require(
            seal.share(of: .responder, half: halves.ben, safe: halves.safe, epoch: halves.bensEpoch))
        return anas.joined(with: bens).exposed
    }

    private func anasDrop(isHybrid: Bool) throws -> (seal: DropSeal, key: SafeKey) {
        let key = isHybrid ? try halves.ben.hybridDropKey(of: halves.safe).publicKey : nil
        return try DropSeal.make(
            by: .initiator, half: halves.ana, safe: halves.safe, epoch: halves.anasEpoch, hybridKey: key)
    }

    /// What breaking X25519 gives of one side's box.
    private func brokenShare(_ seal: DropSeal, of side: Side) -> DropShare? {
        let (half, box) = side == .initiator ? (halves.ana, seal.bytes[..<128]) : (halves.ben, seal.bytes[128..<256])
        return (try? half.dropKey(of: halves.safe).unbox(Array(box))).map { DropShare($0.slice(48..<80)) }
    }

    @Test(arguments: MLKEM.isAvailable ? ["drop", "hybrid_drop"] : ["drop"]) func theVectorsOpen(name: String) throws {
        let tail = try randomBytes(2000) + ((try? vector["\(name)_ciphertext"]) ?? []) + vector["\(name)_seal"]
        let seal = try #require(
            DropSeal(id: try vector.id("\(name)_id"), ending: tail, safe: halves.safe, epoch: halves.anasEpoch))
        #expect((seal.ciphertext != nil) == (name == "hybrid_drop"))
        #expect(try key(of: seal) == vector["\(name)_key"])
    }

    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM")) func mlKEMMatchesTheVectors() throws {
        let key = try DecapsulationKey(seed: vector.secret("ml_kem_seed"))
        #expect(try key.publicKey.bytes == vector["ml_kem_key"])
        #expect(try key.decapsulate(vector["ml_kem_ciphertext"]).exposed == vector["ml_kem_secret"])
        #expect(try halves.ben.hybridDropKey(of: halves.safe).publicKey.bytes == vector["drop_kem_key"])
    }

    @Test func releaseOnesSealStillOpensAndFallsToWhoeverBreaksX25519() throws {
        let (id, shares) = (ItemID(high: 1, low: 2), [DropShare.random(), .random()])
        let (context, epoch) = (Label.drop.bytes + halves.safe.bytes + id.bytes, halves.anasEpoch)
        let boxes = try zip([epoch.own, epoch.partner], shares).flatMap { try $0.drop.box($1.secret.behind(context)) }
        let bytes = boxes + halves.ana.holderKey(of: halves.safe).sign(context + epoch.tag.bytes + boxes)
        let seal = try #require(DropSeal(id: id, ending: bytes, safe: halves.safe, epoch: epoch))
        #expect(try key(of: seal) == shares[0].joined(with: shares[1]).exposed)
        #expect([Side.initiator, .responder].map { brokenShare(seal, of: $0)?.exposed } == shares.map(\.exposed))
    }

    @Test(arguments: MLKEM.isAvailable ? [false, true] : [false])
    func breakingX25519GivesNoOwnShareAndInAHybridDropNone(isHybrid: Bool) throws {
        let (seal, fileKey) = try anasDrop(isHybrid: isHybrid)
        #expect(try key(of: seal) == fileKey.exposed && seal.bytes.count == 320)
        #expect(brokenShare(seal, of: .initiator) == nil)
        let anas = try #require(
            seal.share(of: .initiator, half: halves.ana, safe: halves.safe, epoch: halves.anasEpoch))
        #expect((brokenShare(seal, of: .responder)?.joined(with: anas).exposed == fileKey.exposed) == !isHybrid)
    }

    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM")) func aHybridSealWithoutItsCiphertextGivesNoShare() throws {
        let seal = try anasDrop(isHybrid: true).seal
        for ciphertext in [nil, seal.ciphertext?.flipped(at: 5)] {
            var altered = seal
            altered.ciphertext = ciphertext
            #expect(altered.share(of: .responder, half: halves.ben, safe: halves.safe, epoch: halves.bensEpoch) == nil)
        }
    }
}
