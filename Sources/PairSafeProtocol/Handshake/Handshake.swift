import PairSafeCrypto

/// Commit, reply, reveal. The initiator is bound to its key before it sees the responder's, so neither side can
/// steer the words. If both hellos are marked, the reply and the reveal each carry an `Addition`.
package struct Handshake {
    /// The size of the first two messages, without an addition: a hello, then a commitment or a public key.
    package static let openingSize: Int = Hello.size + 32
    package static let revealSize: Int = PublicKey.size

    private enum State {
        case awaitingReply(AgreementKey)
        case awaitingCommit(AgreementKey)
        case awaitingReveal(AgreementKey, peer: Hello, commit: [UInt8], offer: Negotiation.Offer?)
        case over
    }

    /// The initiator's first message; nil for the responder.
    package let opening: [UInt8]?
    private let hello: Hello
    private let negotiation: Negotiation
    private var state: State

    package init(
        role: Role, hello: Hello, key: AgreementKey = AgreementKey(),
        negotiation: Negotiation = Negotiation(offering: .available)
    ) {
        (self.hello, self.negotiation) = (hello, negotiation)
        opening = role == .initiator ? hello.bytes + sha256(key.publicKey.bytes) : nil
        state = role == .initiator ? .awaitingReply(key) : .awaitingCommit(key)
    }

    /// How many more bytes are known to belong to the message that starts so. Frames may follow it at once.
    package func bytesMissing(from start: [UInt8]) throws(ProtocolError) -> Int {
        let (fixed, hasAddition): (Int, Bool) =
            switch state {
            case .awaitingCommit, .over: (Self.openingSize, false)
            case .awaitingReveal(_, _, _, let offer): (Self.revealSize, offer != nil)
            case .awaitingReply where start.count < Hello.size: (Self.openingSize, false)
            case .awaitingReply: (Self.openingSize, isExtended(with: try hello.counterpart(in: start)))
            }
        guard hasAddition else { return fixed - start.count }
        guard start.count >= fixed + Addition.lengthSize else { return fixed + Addition.lengthSize - start.count }
        let length = Int(start[fixed]) << 8 | Int(start[fixed + 1])
        guard length <= Addition.mostBytes else { throw .oversize }
        return fixed + Addition.lengthSize + length - start.count
    }

    /// Every reply reveals our public key, and so counts as an attempt.
    package mutating func receive(_ message: [UInt8]) throws(ProtocolError) -> (reply: [UInt8]?, session: Session?) {
        let before = self
        state = .over
        switch before.state {
        case .awaitingCommit(let key):
            let (peer, commit, _) = try before.split(message)
            let offer = isExtended(with: peer) ? try negotiation.offer() : nil
            state = .awaitingReveal(key, peer: peer, commit: commit, offer: offer)
            return (hello.bytes + key.publicKey.bytes + (offer?.addition.bytes ?? []), nil)
        case .awaitingReply(let key):
            let (peer, theirs, rest) = try before.split(message)
            let terms = isExtended(with: peer) ? try negotiation.answer(Addition(parsing: rest)) : nil
            let session = try Session(
                role: .initiator, own: (hello, key), peer: (peer, PublicKey(theirs)), terms: terms)
            return (key.publicKey.bytes + (terms?.answer.bytes ?? []), session)
        case .awaitingReveal(let key, let peer, let commit, let offer):
            guard try before.bytesMissing(from: message) == 0 else { throw .malformed }
            let theirs = Array(message.prefix(Self.revealSize))
            guard areEqual(sha256(theirs), commit) else { throw .brokenCommitment }
            let terms = try offer?.settle(with: Addition(parsing: message.dropFirst(theirs.count)))
            return (
                nil, try Session(role: .responder, own: (hello, key), peer: (peer, PublicKey(theirs)), terms: terms)
            )
        case .over:
            throw .outOfTurn
        }
    }

    private func isExtended(with peer: Hello) -> Bool { hello.isMarked && peer.isMarked }

    private func split(_ message: [UInt8]) throws(ProtocolError) -> (Hello, [UInt8], rest: ArraySlice<UInt8>) {
        let peer = try hello.counterpart(in: message)
        guard try bytesMissing(from: message) == 0 else { throw .malformed }
        return (peer, Array(message[Hello.size..<Self.openingSize]), message[Self.openingSize...])
    }
}
