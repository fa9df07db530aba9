import PairSafeCrypto

/// Shows that both ends know the code, and gives anyone else one guess and nothing to try offline.
package struct CodeExchange: Dialogue {
    private enum State {
        case awaitingShare(CPace)
        case awaitingProof(expected: [UInt8])
        case over
    }

    package let opening: [Message]
    /// True once the other side has had its guess.
    package private(set) var isSpent: Bool = false
    private let role: Role
    private var state: State

    package init(session: Session, code: MoveCode, scalar: Secret = CPace.randomScalar()) throws {
        let exchange = try CPace(
            password: Array(code.digits.utf8), channel: Label.move.bytes, session: session.transcript, scalar: scalar)
        role = session.role
        opening = [.moveShare(exchange.share)]
        state = .awaitingShare(exchange)
    }

    package mutating func receive(_ message: Message) throws -> Turn<Void> {
        let before = state
        state = .over
        switch (before, message) {
        case (.awaitingShare(let exchange), .moveShare(let share)):
            guard let key = try? exchange.sessionKey(peerShare: share, role: role) else { throw ProtocolError.weakKey }
            isSpent = true
            state = .awaitingProof(expected: hmac(key: key, Label.move.bytes + [role.other.rawValue]))
            return Turn(replies: [.moveProof(hmac(key: key, Label.move.bytes + [role.rawValue]))])
        case (.awaitingProof(let expected), .moveProof(let proof)):
            guard areEqual(proof, expected) else { throw ProtocolError.wrongCode }
            return Turn(outcome: ())
        case (.awaitingShare, _), (.awaitingProof, _), (.over, _):
            throw ProtocolError.outOfTurn
        }
    }
}
