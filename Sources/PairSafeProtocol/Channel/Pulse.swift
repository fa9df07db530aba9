import PairSafeCrypto

/// A heartbeat or an echo in a datagram. In the stream, one lost packet holds up all that follows it.
package enum Pulse: Equatable, Sendable {
    case heartbeat(UInt64)
    case echo(UInt64)
    /// These two serve `NearbyCheck`, and say nothing of presence.
    case challenge(UInt64)
    case response(UInt64)
}

/// A pulse is a nonce, and the tag of an empty message. The nonce says everything, so none serves two messages; and
/// it never starts with four zeros, as the nonces of frames under the same key do.
package struct PulseCipher {
    package static let datagramSize: Int = Cipher.nonceSize + Cipher.tagSize

    private let cipher: Cipher

    package init(key: ChannelKey) { cipher = Cipher(.chaCha20Poly1305, key: key) }

    package func seal(_ pulse: Pulse) -> [UInt8] {
        let (kind, number): (UInt32, UInt64) =
            switch pulse {
            case .heartbeat(let number): (1, number)
            case .echo(let number): (2, number)
            case .challenge(let number): (3, number)
            case .response(let number): (4, number)
            }
        let nonce = ByteWriter.build {
            $0.integer(kind)
            $0.integer(number)
        }
        return nonce + cipher.seal([], nonce: nonce)
    }

    /// Nil for anything else than a pulse under this key.
    package func open(_ datagram: [UInt8]) -> Pulse? {
        try? ByteReader.parse(datagram[...]) { reader -> Pulse? in
            let (kind, number): (UInt32, UInt64) = (try reader.integer(), try reader.integer())
            _ = try cipher.open(reader.slice(Cipher.tagSize), nonce: Array(datagram.prefix(Cipher.nonceSize)))
            switch kind {
            case 1: return .heartbeat(number)
            case 2: return .echo(number)
            case 3: return .challenge(number)
            case 4: return .response(number)
            default: return nil
            }
        }
    }
}
