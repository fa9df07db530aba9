import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

struct PartnerTests {
    let sessions: Sessions
    let ana = AgreementKey()
    let ben = AgreementKey()
    let anasLink: PartnerLink
    let bensLink: PartnerLink

    init() throws {
        sessions = try Sessions.fromVectors()
        anasLink = try PartnerLink(own: ana, partner: ben.publicKey)
        bensLink = try PartnerLink(own: ben, partner: ana.publicKey)
    }

    /// Each link is another partner's.
    private func recognition(_ session: Session, _ identity: AgreementKey, _ links: [PartnerLink]) throws -> Recognition
    {
        try Recognition(session: session, identity: identity, links: links.map { .init(partner: .random(), link: $0) })
    }

    private func otherLink(of identity: AgreementKey) throws -> PartnerLink {
        try PartnerLink(own: identity, partner: AgreementKey().publicKey)
    }

    @Test func partnersKnowEachOtherAmongSeveral() throws {
        let sides = try converse(
            recognition(sessions.ana, ana, [otherLink(of: ana), anasLink]), recognition(sessions.ben, ben, [bensLink]))
        #expect(sides.ana.outcome?.proven == 1)
        #expect(sides.ben.outcome?.proven == 0)
        #expect(sides.ana.sent.map(\.bytes.count) == sides.ben.sent.map(\.bytes.count))
    }

    @Test(arguments: [false, true]) func aMovedMachineNeedsWords(haveBothMoved: Bool) throws {
        let sides = try converse(
            recognition(sessions.ana, AgreementKey(), [anasLink]),
            recognition(sessions.ben, haveBothMoved ? AgreementKey() : ben, [bensLink]))
        for side in [sides.ana, sides.ben] {
            #expect(side.outcome?.shared == [0])
            #expect(side.outcome?.proven == nil)
        }
    }

    @Test func aRetiredLinkOnOneSideMakesBothCompareWords() throws {
        var retired = bensLink
        retired.needsWords = true
        let sides = try converse(recognition(sessions.ana, ana, [anasLink]), recognition(sessions.ben, ben, [retired]))
        for side in [sides.ana, sides.ben] { #expect(try #require(side.outcome).proven == nil) }
    }

    @Test func aMachineThatAnswersForTwoPartnersNeedsWords() throws {
        let cleo = AgreementKey()
        let sides = try converse(
            recognition(sessions.ana, ana, [anasLink, PartnerLink(own: cleo, partner: ben.publicKey)]),
            recognition(sessions.ben, ben, [bensLink, PartnerLink(own: ben, partner: cleo.publicKey)]))
        #expect(sides.ben.outcome?.shared == [0, 1])
        #expect(sides.ben.outcome?.proven == nil)
    }

    @Test func strangersReflectedProofsAndOldProofsGetNoAnswer() throws {
        let (own, stranger) = (try recognition(sessions.ana, ana, [anasLink]), AgreementKey())
        let offers = try [
            recognition(sessions.ben, stranger, [PartnerLink(own: stranger, partner: ana.publicKey)]),
            own,
            recognition(Sessions().ben, ben, [bensLink]),
        ]
        for offer in offers {
            let side = try tell(own, offer.opening)
            #expect(try side.failedFinally(with: .unknownPartner))
            #expect(side.sent == own.opening)
        }
    }

    @Test func introductionsGiveBothTheSameLink() throws {
        let sides = try converse(
            IdentityExchange(session: sessions.ana, identity: ana, name: "ana", wantsReattach: true),
            IdentityExchange(session: sessions.ben, identity: ben, name: "ben"))
        let (anas, bens) = try (#require(sides.ana.outcome), #require(sides.ben.outcome))
        #expect(anas.link.isSameLink(as: bens.link))
        #expect([anas.link.identity, bens.link.identity] == [ben.publicKey, ana.publicKey])
        #expect([anas.introduction.name, bens.introduction.name] == ["ben", "ana"])
        #expect([anas.introduction.wantsReattach, bens.introduction.wantsReattach] == [false, true])
    }

    @Test func aReflectedIdentityOrProofIsRefused() throws {
        let own = IdentityExchange(session: sessions.ana, identity: ana, name: "ana")
        #expect(try tell(own, own.opening).failedFinally(with: .sameIdentity))
        let introduction = IdentityExchange(session: sessions.ben, identity: ben, name: "ben").opening
        let proof = try tell(own, introduction).sent[1]
        #expect(try tell(own, introduction + [proof]).failedFinally(with: .badProof))
    }

    @Test func wordsBetweenPartnersMatchTheVectors() throws {
        let vector = try Vector.own("partners")
        let sides = try converse(
            WordsExchange(session: sessions.ana, nonce: vector["initiator_nonce"]),
            WordsExchange(session: sessions.ben, nonce: vector["responder_nonce"]))
        #expect(try sides.ana.sent[0] == .wordsCommit(vector["words_commit"]))
        for side in [sides.ana, sides.ben] { #expect(try side.outcome == vector.texts("words")) }
    }

    @Test func aNonceThatBreaksItsCommitmentGivesNoWords() throws {
        let commit = WordsExchange(session: sessions.ana).opening
        let side = try tell(WordsExchange(session: sessions.ben), commit + [.wordsNonce(randomBytes(32))])
        #expect(try side.failedFinally(with: .brokenCommitment))
    }

    @Test func aClaimHoldsOnlyForTheOtherHalfOnThisConnection() throws {
        let halves = Halves()
        func isValid(_ half: Half, on session: Session) -> Bool {
            Claim(session: session, safe: halves.safe, epoch: halves.anasEpoch, half: half)
                .isValid(session: sessions.ben, safe: halves.safe, epoch: halves.bensEpoch)
        }
        #expect(isValid(halves.ana, on: sessions.ana))
        #expect(!isValid(halves.ben, on: sessions.ana))
        #expect(!isValid(halves.ana, on: sessions.ben))
        #expect(!isValid(halves.ana, on: try Sessions().ana))
    }
}
