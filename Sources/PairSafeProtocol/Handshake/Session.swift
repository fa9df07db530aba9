import PairSafeCrypto
import PairSafeWordlist
import Synchronization

/// What a finished handshake gives one side. It says nothing yet of who the other side is.
package struct Session: Sendable {
    package let role: Role
    package let peer: InstanceName
    /// SHA-256 of the transcript. Everything that is proved later is bound to it.
    package let transcript: [UInt8]
    package let words: [String]
    private let keys: Keys

    /// Shared by every copy of the session, so that one call wipes them all.
    private final class Keys: Sendable {
        let held: Mutex<(sending: ChannelKey, receiving: ChannelKey, carry: CarryKey)>

        init(sending: ChannelKey, receiving: ChannelKey, carry: CarryKey) { held = Mutex((sending, receiving, carry)) }
    }

    package var sendingKey: ChannelKey { keys.held.withLock { $0.sending } }
    package var receivingKey: ChannelKey { keys.held.withLock { $0.receiving } }
    package var carryKey: CarryKey { keys.held.withLock { $0.carry } }

    /// With a recording of the connection these keys give both halves. Random ones take their place.
    package func wipeKeys() { keys.held.withLock { $0 = (.random(), .random(), .random()) } }

    init(role: Role, own: (hello: Hello, key: AgreementKey), peer: (hello: Hello, key: PublicKey)) throws(ProtocolError)
    {
        guard peer.key != own.key.publicKey, let shared = try? own.key.agree(with: peer.key) else { throw .weakKey }
        let sides = [(own.hello, own.key.publicKey.bytes), (peer.hello, peer.key.bytes)]
        let (initiator, responder) = role == .initiator ? (sides[0], sides[1]) : (sides[1], sides[0])
        let sorted = [initiator.1, responder.1].sorted { $0.precedes($1) }
        let text = [sorted[0], sorted[1], sha256(initiator.1), initiator.0.bytes, responder.0.bytes].flatMap { $0 }

        self.role = role
        self.peer = peer.hello.instance
        transcript = sha256(text)
        words = threeWords(from: text + Label.sas.bytes)
        let both = hkdf(shared, salt: transcript, info: Label.session.bytes, count: 64)
        keys = Keys(
            sending: ChannelKey(both.slice(role == .initiator ? 0..<32 : 32..<64)),
            receiving: ChannelKey(both.slice(role == .initiator ? 32..<64 : 0..<32)),
            carry: CarryKey(deriving: shared, salt: transcript, .carry))
    }

    /// The ID of a safe that is created on this connection.
    package var newSafeID: SafeID { SafeID(prefixOf: sha256(transcript + Label.safe.bytes)) }
}

func threeWords(from text: [UInt8]) -> [String] { sha256(text).prefix(3).map { Wordlist.words[Int($0)] } }
