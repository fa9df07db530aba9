import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct HalfExchangeTests {
    let sessions: Sessions
    let halves: Halves
    let ana: HalfExchange
    let ben: HalfExchange

    init() throws {
        (sessions, halves) = try (Sessions.fromVectors(), Halves.fromVectors())
        ana = HalfExchange(
            session: sessions.ana, safe: halves.safe, kind: .standard, half: halves.ana, epoch: halves.anasEpoch)
        ben = HalfExchange(
            session: sessions.ben, safe: halves.safe, kind: .standard, half: halves.ben, epoch: halves.bensEpoch)
    }

    private func fresh(_ session: Session, _ half: Half) -> HalfExchange {
        HalfExchange(session: session, safe: halves.safe, kind: .standard, half: half, epoch: nil)
    }

    @Test func bothSidesOpenWithTheVectorsMessages() throws {
        let vector = try Vector.own("opening")
        for (exchange, role) in [(ana, Role.initiator), (ben, .responder)] {
            let theirs: [Message] = try [
                .holding(signature: vector["\(role.other)_holding"]), .half(wrapped: vector["\(role.other)_half"]),
            ]
            #expect(try exchange.opening == [.holding(signature: vector["\(role)_holding"])])
            #expect(try tell(exchange, theirs).outcome?.key.exposed == halves.key.exposed)
        }
    }

    @Test func epochMarksMatchTheVectors() throws {
        let vector = try Vector.own("opening")
        for role in [Role.initiator, .responder] {
            #expect(try sessions.ben.mark(of: halves.bensEpoch, by: role).bytes == vector["\(role)_epoch_mark"])
        }
    }

    @Test func aRecordedHalfStaysShutOnceAnyCopyOfTheSessionIsWiped() throws {
        let recorded = try converse(ana, ben).ben.sent
        sessions.ana.wipeKeys()
        #expect(try tell(ana, recorded).failedFinally(with: .wrongHalf))
    }

    @Test func freshHalvesGiveBothTheSameKey() throws {
        let sides = try converse(fresh(sessions.ana, halves.ana), fresh(sessions.ben, halves.ben))
        for side in [sides.ana, sides.ben] { #expect(side.outcome?.key.exposed == halves.key.exposed) }
        #expect(sides.ana.outcome?.partner == halves.anasEpoch.partner)
    }

    @Test func aBadHolderSignatureGetsNoHalf() throws {
        func signature(_ session: Session, safe: SafeID? = nil, _ half: Half) -> [Message] {
            HalfExchange(
                session: session, safe: safe ?? halves.safe, kind: .standard, half: half, epoch: halves.bensEpoch
            ).opening
        }
        let wrong: [String: [Message]] = [
            "another half": signature(sessions.ben, .random()),
            "a copy of our own half": signature(sessions.ben, halves.ana),
            "another connection": signature(try Sessions().ben, halves.ben),
            "another safe": signature(sessions.ben, safe: .random(), halves.ben),
            "the other role": signature(sessions.ana, halves.ben),
            "reflected": ana.opening,
        ]
        for (kind, messages) in wrong {
            let side = try tell(ana, messages)
            #expect(try side.failedFinally(with: .badProof), "\(kind)")
            #expect(side.sent == ana.opening, "\(kind)")
        }
    }

    @Test func aReflectedHalfIsRefused() throws {
        let own = try tell(ana, ben.opening).sent[1]
        #expect(try tell(ana, ben.opening + [own]).failedFinally(with: .wrongHalf))
    }

    @Test func reflectedNewKeysGetNoHalf() throws {
        let own = fresh(sessions.ana, halves.ana)
        let side = try tell(own, own.opening)
        #expect(try side.failedFinally(with: .weakKey))
        #expect(side.sent == own.opening)
    }

    @Test func aHalfOtherThanTheOneRecordedOrAnnouncedIsRefused() throws {
        let own = fresh(sessions.ana, halves.ana)
        let other = try tell(fresh(sessions.ben, .random()), own.opening).sent[1]
        #expect(try tell(ana, ben.opening + [other]).failedFinally(with: .wrongHalf))
        #expect(try tell(own, fresh(sessions.ben, halves.ben).opening + [other]).failedFinally(with: .wrongHalf))
    }

    @Test func aKeyThatFailsTheCheckIsNotHandedOut() throws {
        let epoch = Epoch(own: halves.anasEpoch.own, partner: halves.anasEpoch.partner, key: .random(), earlier: [])
        let own = HalfExchange(
            session: sessions.ana, safe: halves.safe, kind: .standard, half: halves.ana, epoch: epoch)
        #expect(try converse(own, ben).ana.failedFinally(with: .wrongHalf))
    }
}
