import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct StrictTests {
    let sessions: Sessions
    let halves: Halves
    let vector: Vector

    init() throws {
        (sessions, halves, vector) = try (Sessions.fromVectors(), Halves.fromVectors(), Vector.own("strict"))
    }

    private func fresh(_ role: Role, _ kind: SafeKind = .strict, half: Half? = nil) -> HalfExchange {
        let (session, own) = role == .initiator ? (sessions.ana, halves.ana) : (sessions.ben, halves.ben)
        return HalfExchange(session: session, safe: halves.safe, kind: kind, half: half ?? own, epoch: nil)
    }

    @Test func anItemsPartsAndKeyMatchTheVectors() throws {
        let item: ItemID = try Vector.own("keys").id("item_id")
        let anas = halves.ana.part(for: .item, safe: halves.safe, epoch: 0, item: item)
        let bens = halves.ben.part(for: .item, safe: halves.safe, epoch: 0, item: item)
        let later = halves.ana.part(for: .item, safe: halves.safe, epoch: 1, item: item)
        #expect(try anas.exposed == vector["initiator_item_part"])
        #expect(try bens.exposed == vector["responder_item_part"])
        #expect(try later.exposed == vector["initiator_item_part_in_epoch_1"])

        let header = sessions.ana.partHeader(item: item, by: .responder)
        let received: KeyPart = try sessions.ana.carryKey.unwrap(vector["responder_sealed_item_part"], header: header)
        let key: ContentKey = anas.key(joining: received, for: .item, item: item)
        #expect(try key.exposed == vector["content_key"])
    }

    @Test func bothSidesGetTheVectorsOpeningKey() throws {
        for (role, half) in [(Role.initiator, halves.ana), (.responder, halves.ben)] {
            let part = half.part(for: .opening, safe: halves.safe, epoch: 0, item: ItemID.none)
            #expect(try part.exposed == vector["\(role)_opening_part"])
            let theirs = Message.openingPart(wrapped: try vector["\(role.other)_sealed_opening_part"])
            let side = try tell(fresh(role), fresh(role.other).opening + [theirs])
            #expect(try side.outcome?.key.exposed == vector["opening_key"])
        }
    }

    @Test func newItemsIDsMatchTheVectors() throws {
        for item in try vector.list("new_items") {
            let adder: Role = try item.number("role") == 1 ? .initiator : .responder
            let id = sessions.ben.newItemID(by: adder, counter: try item.number("counter"))
            #expect(try id.bytes == item["id"])
        }
    }

    @Test func theTwoKindsRefuseEachOther() throws {
        let sides = try converse(fresh(.initiator), fresh(.responder, .standard))
        for side in [sides.ana, sides.ben] { #expect(try side.failedFinally(with: .outOfTurn)) }
        for case .half in sides.ana.sent { Issue.record("A strict safe's half was sent.") }
    }

    @Test func ourOwnPartSentBackIsRefused() throws {
        let echo = try tell(fresh(.responder, half: halves.ana), fresh(.responder).opening).sent[1]
        #expect(try tell(fresh(.initiator), fresh(.responder).opening + [echo]).failedFinally(with: .wrongHalf))
    }
}
