import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

/// Every state of every dialogue gets every message.
struct DialogueTests {
    let sessions: Sessions
    let halves = Halves()
    let ana = AgreementKey()
    let ben = AgreementKey()

    init() throws { sessions = try Sessions() }

    private func check<Exchange: Dialogue>(_ ana: Exchange, _ ben: Exchange) throws {
        let (honest, messages) = try (converse(ana, ben), Message.oneOfEach())
        for (start, side) in [(ana, honest.ana), (ben, honest.ben)] {
            try #require(side.outcome != nil)
            var state = start
            for expected in side.received {
                for message in messages where message.bytes[0] != expected.bytes[0] {
                    var copy = state
                    #expect(throws: ProtocolError.outOfTurn) { try copy.receive(message) }
                    #expect(throws: ProtocolError.outOfTurn) { try copy.receive(expected) }
                }
                _ = try state.receive(expected)
            }
            for message in messages + side.received {
                var copy = state
                #expect(throws: ProtocolError.outOfTurn) { try copy.receive(message) }
            }
        }
    }

    @Test func recognition() throws {
        let (anas, bens) = try (
            PartnerLink(own: ana, partner: ben.publicKey), PartnerLink(own: ben, partner: ana.publicKey)
        )
        try check(
            Recognition(session: sessions.ana, identity: ana, links: [.init(partner: .random(), link: anas)]),
            Recognition(session: sessions.ben, identity: ben, links: [.init(partner: .random(), link: bens)]))
    }

    @Test func words() throws { try check(WordsExchange(session: sessions.ana), WordsExchange(session: sessions.ben)) }

    @Test func identities() throws {
        try check(
            IdentityExchange(session: sessions.ana, identity: ana, name: "ana"),
            IdentityExchange(session: sessions.ben, identity: ben, name: "ben"))
    }

    @Test(arguments: [true, false]) func halves(areFresh: Bool) throws {
        try check(
            HalfExchange(
                session: sessions.ana, safe: halves.safe, kind: .standard, half: halves.ana,
                epoch: areFresh ? nil : halves.anasEpoch),
            HalfExchange(
                session: sessions.ben, safe: halves.safe, kind: .standard, half: halves.ben,
                epoch: areFresh ? nil : halves.bensEpoch))
    }

    @Test(.enabled(if: MLKEM.isAvailable, "needs ML-KEM")) func halvesWithDropKeys() throws {
        let hybrid = try Sessions(.hybrid)
        try check(
            HalfExchange(session: hybrid.ana, safe: halves.safe, kind: .standard, half: halves.ana, epoch: nil),
            HalfExchange(session: hybrid.ben, safe: halves.safe, kind: .standard, half: halves.ben, epoch: nil))
    }

    @Test func openingParts() throws {
        try check(
            HalfExchange(session: sessions.ana, safe: halves.safe, kind: .strict, half: halves.ana, epoch: nil),
            HalfExchange(session: sessions.ben, safe: halves.safe, kind: .strict, half: halves.ben, epoch: nil))
    }

    @Test func code() throws {
        let code = MoveCode.random()
        try check(CodeExchange(session: sessions.ana, code: code), CodeExchange(session: sessions.ben, code: code))
    }
}
