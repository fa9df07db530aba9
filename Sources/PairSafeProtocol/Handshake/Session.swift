import PairSafeCrypto
import PairSafeWordlist
import Synchronization

/// What a finished handshake gives one side. It says nothing yet of who the other side is.
package struct Session: Sendable {
    package let role: Role
    package let peer: InstanceName
    /// SHA-256 of the transcript. Everything that is proved later is bound to it.
    package let transcript: [UInt8]
    /// Nil after an extended handshake, whose initiator speaks last and so could search for words.
    package let words: [String]?
    package let protection: Protection
    /// Those that both sides have.
    package let features: Set<Feature>
    package let peerHasMLKEM: Bool
    private let peerKey: PublicKey
    private let keys: Keys

    /// Shared by every copy of the session, so that one call wipes them all.
    final class Keys: Sendable {
        typealias Held = (sending: ChannelKey, receiving: ChannelKey, carry: CarryKey, fresh: AgreementKey)

        let held: Mutex<Held>

        init(_ keys: Held) { held = Mutex(keys) }
    }

    package var sendingKey: ChannelKey { keys.held.withLock { $0.sending } }
    package var receivingKey: ChannelKey { keys.held.withLock { $0.receiving } }
    package var carryKey: CarryKey { keys.held.withLock { $0.carry } }

    /// With a recording of the connection these keys give both halves. Random ones take their place.
    package func wipeKeys() { keys.held.withLock { $0 = (.random(), .random(), .random(), AgreementKey()) } }

    /// Without `terms`, the handshake was classical.
    init(
        role: Role, own: (hello: Hello, key: AgreementKey), peer: (hello: Hello, key: PublicKey),
        terms: Negotiation.Terms?
    )
        throws(ProtocolError)
    {
        guard peer.key != own.key.publicKey, let agreed = try? own.key.agree(with: peer.key) else { throw .weakKey }
        let sides = [(own.hello, own.key.publicKey.bytes), (peer.hello, peer.key.bytes)]
        let (initiator, responder) = role == .initiator ? (sides[0], sides[1]) : (sides[1], sides[0])
        let sorted = [initiator.1, responder.1].sorted { $0.precedes($1) }
        let text = [sorted[0], sorted[1], sha256(initiator.1), initiator.0.bytes, responder.0.bytes].flatMap { $0 }

        (self.role, self.peer, peerKey) = (role, peer.hello.instance, peer.key)
        transcript = sha256(text + (terms.map { $0.offer.bytes + $0.answer.bytes } ?? []))
        words = terms == nil ? threeWords(from: text + Label.sas.bytes) : nil
        protection = terms.map { $0.secret == nil ? .extended : .hybrid } ?? .classical
        features = terms?.shared ?? []
        peerHasMLKEM = (role == .initiator ? terms?.offer : terms?.answer)?.values[.mlKEM] != nil
        let shared = terms?.secret?.followed(by: agreed) ?? agreed
        let labels: (frames: Label, carry: Label) =
            terms == nil ? (.session, .carry) : (.extendedSession, .extendedCarry)
        let both = hkdf(shared, salt: transcript, info: labels.frames.bytes, count: 64)
        keys = Keys(
            (
                sending: ChannelKey(both.slice(role == .initiator ? 0..<32 : 32..<64)),
                receiving: ChannelKey(both.slice(role == .initiator ? 32..<64 : 0..<32)),
                carry: CarryKey(deriving: shared, salt: transcript, labels.carry), fresh: own.key
            ))
    }

    /// The ID of a safe that is created on this connection.
    package var newSafeID: SafeID { SafeID(prefixOf: sha256(transcript + Label.safe.bytes)) }

    /// What `prover` sends to show that it is its end of `link`. `identity` is our own key, whichever side proves.
    package func proof(of link: PartnerLink, by prover: Role, identity: AgreementKey) throws(CryptoError) -> [UInt8] {
        guard protection > .classical else {
            return try link.proof(own: identity, transcript: transcript, role: prover)
        }
        let fresh = keys.held.withLock { $0.fresh }
        let agreed = try prover == role ? identity.agree(with: peerKey) : fresh.agree(with: link.identity)
        return link.proof(agreed: agreed, transcript: transcript, role: prover)
    }

    /// From here on, breaking this connection's X25519 is not enough to unwrap what crosses it.
    func bindCarryKey(to links: [PartnerLink]) {
        guard protection > .classical else { return }
        let byToken = Dictionary(links.map { ($0.token(transcript: transcript, role: .initiator), $0) }) { $1 }
        keys.held.withLock { keys in
            for (_, link) in byToken.sorted(by: { $0.key.precedes($1.key) }) {
                keys.carry = CarryKey(
                    deriving: keys.carry.secret.followed(by: link.handover.secret), salt: transcript, .linkedCarry)
            }
        }
    }
}

func threeWords(from text: [UInt8]) -> [String] { sha256(text).prefix(3).map { Wordlist.words[Int($0)] } }
