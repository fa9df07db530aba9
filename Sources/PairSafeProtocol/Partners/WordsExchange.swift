import PairSafeCrypto

/// Fresh words between partners, from a second commit and reveal inside the channel. The handshake's own words
/// will not do: between partners, handshakes are not counted.
package struct WordsExchange: Dialogue {
    private enum State {
        case awaitingCommit
        case awaitingNonce
        case awaitingReveal(commit: [UInt8])
        case over
    }

    package let opening: [Message]
    private let transcript: [UInt8]
    private let nonce: [UInt8]
    private var state: State

    package init(session: Session, nonce: [UInt8] = randomBytes(32)) {
        transcript = session.transcript
        self.nonce = nonce
        opening = session.role == .initiator ? [.wordsCommit(sha256(nonce))] : []
        state = session.role == .initiator ? .awaitingNonce : .awaitingCommit
    }

    package mutating func receive(_ message: Message) throws -> Turn<[String]> {
        let before = state
        state = .over
        switch (before, message) {
        case (.awaitingCommit, .wordsCommit(let commit)):
            state = .awaitingReveal(commit: commit)
            return Turn(replies: [.wordsNonce(nonce)])
        case (.awaitingNonce, .wordsNonce(let theirs)):
            return Turn(replies: [.wordsNonce(nonce)], outcome: words(initiator: nonce, responder: theirs))
        case (.awaitingReveal(let commit), .wordsNonce(let theirs)):
            guard areEqual(sha256(theirs), commit) else { throw ProtocolError.brokenCommitment }
            return Turn(outcome: words(initiator: theirs, responder: nonce))
        case (.awaitingCommit, _), (.awaitingNonce, _), (.awaitingReveal, _), (.over, _):
            throw ProtocolError.outOfTurn
        }
    }

    private func words(initiator: [UInt8], responder: [UInt8]) -> [String] {
        threeWords(from: transcript + initiator + responder + Label.words.bytes)
    }
}
