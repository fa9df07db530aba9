import PairSafeCrypto

/// Commit, reply, reveal. The initiator is bound to its key before it sees the responder's, so neither side can
/// steer the words.
package struct Handshake {
    /// The size of the first two messages: a hello, then a commitment or a public key.
    package static let openingSize: Int = Hello.size + 32
    package static let revealSize: Int = PublicKey.size

    private enum State {
        case awaitingReply(AgreementKey)
        case awaitingCommit(AgreementKey)
        case awaitingReveal(AgreementKey, peer: Hello, commit: [UInt8])
        case over
    }

    /// The initiator's first message; nil for the responder.
    package let opening: [UInt8]?
    private let hello: Hello
    private var state: State

    package init(role: Role, hello: Hello, key: AgreementKey = AgreementKey()) {
        self.hello = hello
        opening = role == .initiator ? hello.bytes + sha256(key.publicKey.bytes) : nil
        state = role == .initiator ? .awaitingReply(key) : .awaitingCommit(key)
    }

    /// Every reply reveals our public key, and so counts as an attempt.
    package mutating func receive(_ message: [UInt8]) throws(ProtocolError) -> (reply: [UInt8]?, session: Session?) {
        let before = state
        state = .over
        switch before {
        case .awaitingCommit(let key):
            let (peer, commit) = try split(message)
            state = .awaitingReveal(key, peer: peer, commit: commit)
            return (hello.bytes + key.publicKey.bytes, nil)
        case .awaitingReply(let key):
            let (peer, theirs) = try split(message)
            let session = try Session(role: .initiator, own: (hello, key), peer: (peer, PublicKey(theirs)))
            return (key.publicKey.bytes, session)
        case .awaitingReveal(let key, let peer, let commit):
            guard message.count == Self.revealSize else { throw .malformed }
            guard areEqual(sha256(message), commit) else { throw .brokenCommitment }
            return (nil, try Session(role: .responder, own: (hello, key), peer: (peer, PublicKey(message))))
        case .over:
            throw .outOfTurn
        }
    }

    private func split(_ message: [UInt8]) throws(ProtocolError) -> (Hello, [UInt8]) {
        let peer = try hello.counterpart(in: message)
        guard message.count == Self.openingSize else { throw .malformed }
        return (peer, Array(message[Hello.size...]))
    }
}
