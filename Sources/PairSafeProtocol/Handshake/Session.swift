import PairSafeCrypto
import PairSafeWordlist

/// What a finished handshake gives one side. It says nothing yet of who the other side is.
package struct Session: Sendable {
    package let role: Role
    package let peer: InstanceName
    /// SHA-256 of the transcript. Everything that is proved later is bound to it.
    package let transcript: [UInt8]
    package let words: [String]
    package let sendingKey: ChannelKey
    package let receivingKey: ChannelKey
    package let carryKey: CarryKey

    init(role: Role, own: (hello: Hello, key: AgreementKey), peer: (hello: Hello, key: PublicKey)) throws(ProtocolError)
    {
        guard peer.key != own.key.publicKey, let shared = try? own.key.agree(with: peer.key) else { throw .weakKey }
        let sides = [(own.hello, own.key.publicKey.bytes), (peer.hello, peer.key.bytes)]
        let (initiator, responder) = role == .initiator ? (sides[0], sides[1]) : (sides[1], sides[0])
        let keys = [initiator.1, responder.1].sorted { $0.lexicographicallyPrecedes($1) }
        let text = [keys[0], keys[1], sha256(initiator.1), initiator.0.bytes, responder.0.bytes].flatMap { $0 }

        self.role = role
        self.peer = peer.hello.instance
        transcript = sha256(text)
        words = threeWords(from: text + Label.sas.bytes)
        let both = hkdf(shared, salt: transcript, info: Label.session.bytes, count: 64)
        sendingKey = ChannelKey(both.slice(role == .initiator ? 0..<32 : 32..<64))
        receivingKey = ChannelKey(both.slice(role == .initiator ? 32..<64 : 0..<32))
        carryKey = CarryKey(deriving: shared, salt: transcript, .carry)
    }

    /// The ID of a safe that is created on this connection.
    package var newSafeID: SafeID { SafeID(prefixOf: sha256(transcript + Label.safe.bytes)) }
}

func threeWords(from text: [UInt8]) -> [String] { sha256(text).prefix(3).map { Wordlist.words[Int($0)] } }
