import CSodium

/// One side of CPace over ristretto255 and SHA-512 (draft-irtf-cfrg-cpace-21), with initiator and responder roles.
package struct CPace: Sendable {
    package static let shareSize: Int = 32
    private static let domain: [UInt8] = Array("CPaceRistretto255".utf8)

    package let share: [UInt8]
    private let scalar: Secret
    private let session: [UInt8]

    package init(password: [UInt8], channel: [UInt8], session: [UInt8], scalar: Secret = randomScalar()) throws {
        let padding = max(0, 128 - 1 - Self.join(Self.domain, password).count)
        let seed = Self.join(Self.domain, password, [UInt8](repeating: 0, count: padding), channel, session)
        var hash = [UInt8](repeating: 0, count: 64)
        var generator = [UInt8](repeating: 0, count: Self.shareSize)
        var share = generator
        crypto_hash_sha512(&hash, seed, UInt64(seed.count))
        crypto_core_ristretto255_from_hash(&generator, hash)
        guard scalar.withPointer({ crypto_scalarmult_ristretto255(&share, $0, generator) }) == 0 else {
            throw CryptoError.weakPublicKey
        }
        self.share = share
        self.scalar = scalar
        self.session = session
    }

    package static func randomScalar() -> Secret {
        Secret(count: 32) {
            randombytes_buf($0, 32)
            $0[31] &= 0x0f
        }
    }

    /// The 64-byte intermediate session key. A wrong password gives another key, not an error.
    package func sessionKey(
        peerShare: [UInt8], role: Role, initiatorData: [UInt8] = [], responderData: [UInt8] = []
    ) throws(CryptoError) -> Secret {
        guard peerShare.count == Self.shareSize else { throw .weakPublicKey }
        let point = try Secret(count: Self.shareSize) { output throws(CryptoError) in
            guard scalar.withPointer({ crypto_scalarmult_ristretto255(output, $0, peerShare) }) == 0 else {
                throw .weakPublicKey
            }
        }
        let (first, second) = role == .initiator ? (share, peerShare) : (peerShare, share)
        let before = Self.join(Self.domain + Array("_ISK".utf8), session) + [UInt8(Self.shareSize)]
        let after = Self.join(first, initiatorData, second, responderData)
        return Secret(count: 64) { output in
            var state = crypto_hash_sha512_state()
            crypto_hash_sha512_init(&state)
            crypto_hash_sha512_update(&state, before, UInt64(before.count))
            _ = point.withPointer { crypto_hash_sha512_update(&state, $0, UInt64(point.count)) }
            crypto_hash_sha512_update(&state, after, UInt64(after.count))
            crypto_hash_sha512_final(&state, output)
            sodium_memzero(&state, MemoryLayout<crypto_hash_sha512_state>.size)
        }
    }

    /// The draft's `lv_cat`. Our fields are all shorter than 128 bytes, so each length is one byte.
    private static func join(_ fields: [UInt8]...) -> [UInt8] {
        fields.flatMap { field in
            precondition(field.count < 128)
            return [UInt8(field.count)] + field
        }
    }
}
