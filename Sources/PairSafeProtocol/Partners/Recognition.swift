import PairSafeCrypto

/// How partners know each other without words, and without showing a stranger anything.
package struct Recognition: Dialogue {
    package static let mostProofs: Int = Limits.partners * Limits.linksPerPartner

    package struct Outcome: Sendable {
        /// Indices of the links for which the other machine gave a good token.
        package let shared: [Int]
        /// The link that the other machine proved, if neither side needs words.
        package let proven: Int?
    }

    private enum State {
        case awaitingProofs
        case awaitingGreeting(Outcome)
        case over
    }

    package let opening: [Message]
    private let links: [(partner: PartnerID, link: PartnerLink)]
    private let expected: [(proof: [UInt8], token: [UInt8])]
    private var state: State = .awaitingProofs

    package init(session: Session, identity: AgreementKey, links: [(partner: PartnerID, link: PartnerLink)]) throws {
        func pairs(of role: Role) throws -> [(proof: [UInt8], token: [UInt8])] {
            try links.map { _, link in
                let proof = try link.proof(own: identity, transcript: session.transcript, role: role)
                return (proof, link.token(transcript: session.transcript, role: role))
            }
        }
        self.links = links
        opening = [.proofs(padded(try pairs(of: session.role).map { $0.proof + $0.token }, eachOfSize: 64))]
        expected = try pairs(of: session.role.other)
    }

    package mutating func receive(_ message: Message) throws -> Turn<Outcome> {
        let before = state
        state = .over
        switch (before, message) {
        case (.awaitingProofs, .proofs(let offered)):
            let outcome = try match(offered)
            state = .awaitingGreeting(outcome)
            return Turn(replies: [.greeting(needsWords: outcome.proven == nil)])
        case (.awaitingGreeting(let outcome), .greeting(let needsWords)):
            return Turn(outcome: needsWords ? Outcome(shared: outcome.shared, proven: nil) : outcome)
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
            !links[index].link.needsWords && offered.contains { areEqual(Array($0.prefix(32)), expected[index].proof) }
        }
        // One machine that answers for two of our partners has taken over the second, which needs words.
        let isOnePartner = Set(shared.map { links[$0].partner }).count == 1
        return Outcome(shared: shared, proven: isOnePartner ? proven : nil)
    }
}
