import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct MoveCodeTests {
    let sessions: Sessions

    init() throws { sessions = try Sessions.fromVectors() }

    private func exchange(_ session: Session, _ code: String, scalar: Secret = CPace.randomScalar()) throws
        -> CodeExchange
    {
        try CodeExchange(session: session, code: #require(MoveCode(typed: code)), scalar: scalar)
    }

    @Test func theExchangeMatchesTheVectors() throws {
        let vector = try Vector.own("move")
        let sides = try converse(
            exchange(sessions.ana, vector.text("code"), scalar: vector.secret("initiator_scalar")),
            exchange(sessions.ben, vector.text("code"), scalar: vector.secret("responder_scalar")))
        for (side, role) in [(sides.ana, Role.initiator), (sides.ben, .responder)] {
            #expect(try side.sent == [.moveShare(vector["\(role)_share"]), .moveProof(vector["\(role)_proof"])])
            #expect(side.outcome != nil)
        }
    }

    @Test func theVectorsHalfOpensForItsSafeAndEpoch() throws {
        let halves = try Halves.fromVectors()
        let header = sessions.ben.moveHeader(safe: halves.safe, epoch: halves.anasEpoch)
        let half: Half = try sessions.ben.carryKey.unwrap(Vector.own("move")["sealed_half"], header: header)
        #expect(half.exposed == halves.ana.exposed)
    }

    @Test func aWrongCodeFailsOnBothSidesAndIsSpent() throws {
        let sides = try converse(exchange(sessions.ana, "123456"), exchange(sessions.ben, "123457"))
        for side in [sides.ana, sides.ben] {
            #expect(try side.failedFinally(with: .wrongCode))
            #expect(side.dialogue.isSpent)
        }
    }

    @Test func aManInTheMiddleCannotPassTheRightCodeOn() throws {
        let sides = try converse(exchange(sessions.ana, "123456"), exchange(Sessions().ben, "123456"))
        for side in [sides.ana, sides.ben] { #expect(try side.failedFinally(with: .wrongCode)) }
    }

    @Test func aMirrorKnowsNoCode() throws {
        let own = try exchange(sessions.ana, "123456")
        #expect(try tell(own, tell(own, own.opening).sent).failedFinally(with: .wrongCode))
    }

    @Test func aCodeIsSpentExactlyWhenOurProofGoesOut() throws {
        let own = try exchange(sessions.ana, "123456")
        #expect(try tell(own, exchange(sessions.ben, "000000").opening).dialogue.isSpent)
        let refused = try tell(own, [.moveShare([UInt8](repeating: 0, count: 32))])
        #expect(try refused.failedFinally(with: .weakKey))
        #expect(!refused.dialogue.isSpent && refused.sent == own.opening)
    }

    @Test(arguments: ["012345", " 012 345\r", "01-23.45", "012\u{a0}345", "０１２３４５", "٠١٢٣٤٥"])
    func aCodeIsReadAsPeopleTypeIt(text: String) { #expect(MoveCode(typed: text)?.digits == "012345") }

    @Test(arguments: ["", "12345", "1234567", "O12345", "12345²"])
    func anythingElseIsNoCode(text: String) { #expect(MoveCode(typed: text) == nil) }

    @Test func aDrawnCodeKeepsItsLeadingZeros() {
        let codes = (0..<1000).map { _ in MoveCode.random() }
        #expect(codes.allSatisfy { MoveCode(typed: $0.digits) == $0 })
        #expect(codes.contains { $0.digits.hasPrefix("0") })
    }
}
