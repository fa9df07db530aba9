import PairSafeCrypto

/// How partners know each other without words, and without showing a stranger anything.
package struct Recognition: Dialogue {
    package static let mostProofs: Int = Limits.partners * Limits.linksPerPartner

    /// A link of someone who may come.
    package struct Candidate: Sendable {
        package let partner: PartnerID
        package let link: PartnerLink
        /// The most that the partner has been met with.
        package let protection: Protection

        package init(partner: PartnerID, link: PartnerLink, protection: Protection = .classical) {
            (self.partner, self.link, self.protection) = (partner, link, protection)
        }
    }

    package struct Outcome: Sendable {
        /// Indices of the links for which the other machine gave a good token.
        package let shared: [Int]
        /// The link that the other machine proved, if neither side needs words.
        package fileprivate(set) var proven: Int?
        /// Either side has met the other with more protection than this connection has.
        package fileprivate(set) var isWeaker: Bool
    }

    private enum State {
        case awaitingProofs
        case awaitingGreeting(Outcome, mayHearWeaker: Bool)
        case over
    }

    package let opening: [Message]
    private let session: Session
    private let links: [Candidate]
    /// There is no proof for a link that another machine made before it moved here.
    private let expected: [(proof: [UInt8]?, token: [UInt8])]
    private var state: State = .awaitingProofs

    package init(session: Session, identity: AgreementKey, links: [Candidate]) throws {
        func pairs(of role: Role) throws -> [(proof: [UInt8], token: [UInt8])] {
            try links.map(\.link).map { link in
                let proof = try session.proof(of: link, by: role, identity: identity)
                return (proof, link.token(transcript: session.transcript, role: role))
            }
        }
        (self.session, self.links) = (session, links)
        opening = [.proofs(padded(try pairs(of: session.role).map { $0.proof + $0.token }, eachOfSize: 64))]
        expected = zip(links, try pairs(of: session.role.other)).map {
            ($0.link.wasMade(by: identity) ? $1.proof : nil, $1.token)
        }
    }

    package mutating func receive(_ message: Message) throws -> Turn<Outcome> {
        let before = state
        state = .over
        switch (before, message) {
        case (.awaitingProofs, .proofs(let offered)):
            let (outcome, isExtended) = (try match(offered), session.protection > .classical)
            state = .awaitingGreeting(outcome, mayHearWeaker: isExtended)
            let warning: [Message] = isExtended && outcome.isWeaker ? [.weaker] : []
            return Turn(replies: warning + [.greeting(needsWords: outcome.proven == nil)])
        case (.awaitingGreeting(var outcome, mayHearWeaker: true), .weaker):
            outcome.isWeaker = true
            state = .awaitingGreeting(outcome, mayHearWeaker: false)
            return Turn()
        case (.awaitingGreeting(var outcome, _), .greeting(let needsWords)):
            if needsWords { outcome.proven = nil }
            session.bindCarryKey(to: outcome.shared.map { links[$0].link })
            return Turn(outcome: outcome)
        case (.awaitingProofs, _), (.awaitingGreeting, _), (.over, _):
            throw ProtocolError.outOfTurn
        }
    }

    private func match(_ offered: [[UInt8]]) throws(ProtocolError) -> Outcome {
        let shared = links.indices.filter { index in
            offered.contains { areEqual(Array($0.suffix(32)), expected[index].token) }
        }
        guard !shared.isEmpty else { throw .unknownPartner }
        let proven = shared.first { index in
            guard let proof = expected[index].proof, !links[index].link.needsWords else { return false }
            return offered.contains { areEqual(Array($0.prefix(32)), proof) }
        }
        // One machine that answers for two of our partners has taken over the second, which needs words.
        let isOnePartner = Set(shared.map { links[$0].partner }).count == 1
        return Outcome(
            shared: shared, proven: isOnePartner ? proven : nil,
            isWeaker: shared.contains { links[$0].protection > session.protection })
    }
}
