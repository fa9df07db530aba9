import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

/// A thief with Ana's identity key and link, who tells Ana that he is Ben.
struct StolenHomeTests {
    private let ana = AgreementKey()
    private let ben = AgreementKey()

    /// He offers every proof that his secrets allow, of both forms, each with the good token.
    private func outcome(over protection: Protection, recorded: Protection) throws -> Recognition.Outcome {
        let (link, thiefsFresh, anasFresh) = (
            try PartnerLink(own: ana, partner: ben.publicKey), AgreementKey(), AgreementKey()
        )
        let sessions = try Sessions(
            initiator: .offering(protection, as: .initiator, key: anasFresh),
            responder: .offering(protection, as: .responder, key: thiefsFresh))
        let transcript = sessions.ben.transcript
        var proofs = [try link.proof(own: ana, transcript: transcript, role: .responder)]
        for secret in [ana, thiefsFresh] {
            for other in [ana, ben, anasFresh, thiefsFresh] {
                proofs.append(
                    link.proof(
                        agreed: try secret.agree(with: other.publicKey), transcript: transcript, role: .responder))
            }
        }
        let owner = try Recognition(
            session: sessions.ana, identity: ana, links: [.init(partner: .random(), link: link, protection: recorded)])
        let token = link.token(transcript: transcript, role: .responder)
        guard case .proofs(let anas) = owner.opening[0] else { throw ProtocolError.outOfTurn }
        let offered = (proofs + anas.map { Array($0.prefix(32)) }).map { $0 + token }
        return try #require(tell(owner, [.proofs(offered), .greeting(needsWords: false)]).outcome)
    }

    @Test(arguments: Protection.testable) func heProvesTheLinkOnlyInTheClassicalHandshake(protection: Protection) throws
    {
        let outcome = try outcome(over: protection, recorded: protection)
        #expect(outcome.shared == [0] && !outcome.isWeaker)
        #expect((outcome.proven == 0) == (protection == .classical))
    }

    @Test func goingBackToTheClassicalHandshakeIsNoticed() throws {
        #expect(try outcome(over: .classical, recorded: .extended).isWeaker)
    }

    @Test(arguments: Protection.testable.dropFirst()) func theRealPartnerProvesItAndNoTwoProofsAreAlike(
        protection: Protection
    ) throws {
        let sessions = try Sessions(protection)
        func recognition(_ session: Session, _ own: AgreementKey, _ other: AgreementKey) throws -> Recognition {
            let links = try [AgreementKey(), other].map { try PartnerLink(own: own, partner: $0.publicKey) }
            return try Recognition(
                session: session, identity: own, links: links.map { .init(partner: .random(), link: $0) })
        }
        let sides = try converse(recognition(sessions.ana, ana, ben), recognition(sessions.ben, ben, ana))
        #expect([sides.ana.outcome?.proven, sides.ben.outcome?.proven] == [1, 1])
        guard case .proofs(let entries) = sides.ana.sent[0] else { throw ProtocolError.outOfTurn }
        #expect(Set(entries.map { $0.prefix(32) }).count == 8)
    }

    @Test func oneSidesRecordMakesBothSeeAWeakerConnection() throws {
        let sessions = try Sessions(.extended)
        let (anas, bens) = try (
            PartnerLink(own: ana, partner: ben.publicKey), PartnerLink(own: ben, partner: ana.publicKey)
        )
        let forgetful = try Recognition(
            session: sessions.ben, identity: ben, links: [.init(partner: .random(), link: bens)])
        let sides = try converse(
            Recognition(
                session: sessions.ana, identity: ana,
                links: [.init(partner: .random(), link: anas, protection: .hybrid)]),
            forgetful)
        #expect([sides.ana.outcome?.isWeaker, sides.ben.outcome?.isWeaker] == [true, true])
        #expect(try tell(forgetful, [sides.ana.sent[0], .weaker, .weaker]).failedFinally(with: .outOfTurn))
    }
}
