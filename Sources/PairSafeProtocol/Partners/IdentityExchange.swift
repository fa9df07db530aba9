import PairSafeCrypto

package struct Introduction: Equatable, Sendable {
    package let identity: PublicKey
    package let name: String
    package let wantsReattach: Bool

    init(identity: PublicKey, name: String, wantsReattach: Bool) {
        self.identity = identity
        self.name = name
        self.wantsReattach = wantsReattach
    }

    init(from reader: inout ByteReader) throws {
        self.init(identity: try PublicKey(from: &reader), name: try reader.name(), wantsReattach: try reader.flag())
        guard name.utf8.count <= Limits.nameBytes else { throw EncodingFault() }
    }

    func write(to writer: inout ByteWriter) {
        writer.bytes(identity.bytes)
        writer.text(name)
        writer.flag(wantsReattach)
    }
}

/// Trades identity keys and names, and proves them. It runs only once words or a code have matched.
package struct IdentityExchange: Dialogue {
    package typealias Outcome = (introduction: Introduction, link: PartnerLink)

    private enum State {
        case awaitingIntroduction
        case awaitingProof(Outcome)
        case over
    }

    package let opening: [Message]
    private let session: Session
    private let identity: AgreementKey
    private var state: State = .awaitingIntroduction

    package init(session: Session, identity: AgreementKey, name: String, wantsReattach: Bool = false) {
        self.session = session
        self.identity = identity
        opening = [.introduction(Introduction(identity: identity.publicKey, name: name, wantsReattach: wantsReattach))]
    }

    package mutating func receive(_ message: Message) throws -> Turn<Outcome> {
        let before = state
        state = .over
        switch (before, message) {
        case (.awaitingIntroduction, .introduction(let introduction)):
            guard introduction.identity != identity.publicKey else { throw ProtocolError.sameIdentity }
            guard let link = try? PartnerLink(own: identity, partner: introduction.identity) else {
                throw ProtocolError.weakKey
            }
            let proof = try session.proof(of: link, by: session.role, identity: identity)
            state = .awaitingProof((introduction, link))
            return Turn(replies: [.identityProof(proof)])
        case (.awaitingProof(let outcome), .identityProof(let proof)):
            let expected = try session.proof(of: outcome.link, by: session.role.other, identity: identity)
            guard areEqual(proof, expected) else { throw ProtocolError.badProof }
            return Turn(outcome: outcome)
        case (.awaitingIntroduction, _), (.awaitingProof, _), (.over, _):
            throw ProtocolError.outOfTurn
        }
    }
}
