import CSodium

/// An X25519 or Ed25519 public key.
package struct PublicKey: Hashable, Sendable {
    package static let size: Int = 32
    package let bytes: [UInt8]

    package init(_ bytes: [UInt8]) {
        precondition(bytes.count == Self.size)
        self.bytes = bytes
    }

    package init(from reader: inout ByteReader) throws(EncodingFault) { self.init(try reader.bytes(Self.size)) }

    package func verifies(_ signature: [UInt8], of message: [UInt8]) -> Bool {
        signature.count == SigningKey.signatureSize
            && crypto_sign_verify_detached(signature, message, UInt64(message.count), bytes) == 0
    }

    /// A libsodium sealed box, which only the matching `AgreementKey` opens.
    package func box(_ plaintext: Secret) throws(CryptoError) -> [UInt8] {
        precondition(isSodiumReady)
        var box = [UInt8](repeating: 0, count: plaintext.count + AgreementKey.boxOverhead)
        guard plaintext.withPointer({ crypto_box_seal(&box, $0, UInt64(plaintext.count), bytes) }) == 0 else {
            throw .weakPublicKey
        }
        return box
    }
}

/// An X25519 key pair.
package struct AgreementKey: Sendable {
    package static let boxOverhead: Int = 48
    package let publicKey: PublicKey
    private let scalar: Key<AgreementKey>

    package init(_ scalar: Key<AgreementKey> = .random()) {
        var point = [UInt8](repeating: 0, count: PublicKey.size)
        _ = scalar.secret.withPointer { crypto_scalarmult_base(&point, $0) }
        publicKey = PublicKey(point)
        self.scalar = scalar
    }

    /// Throws if the result is all zero.
    package func agree(with other: PublicKey) throws(CryptoError) -> Secret {
        try Secret(count: 32) { output throws(CryptoError) in
            guard scalar.secret.withPointer({ crypto_scalarmult(output, $0, other.bytes) }) == 0 else {
                throw .weakPublicKey
            }
        }
    }

    package func unbox(_ box: [UInt8]) throws(CryptoError) -> Secret {
        guard box.count >= Self.boxOverhead else { throw .notAuthentic }
        return try Secret(count: box.count - Self.boxOverhead) { output throws(CryptoError) in
            let status = scalar.secret.withPointer {
                crypto_box_seal_open(output, box, UInt64(box.count), publicKey.bytes, $0)
            }
            guard status == 0 else { throw .notAuthentic }
        }
    }
}

/// An Ed25519 key pair.
package struct SigningKey: Sendable {
    package static let signatureSize: Int = 64
    package let publicKey: PublicKey
    private let expanded: Secret

    package init(seed: Key<SigningKey>) {
        var point = [UInt8](repeating: 0, count: PublicKey.size)
        expanded = Secret(count: 64) { output in
            _ = seed.secret.withPointer { crypto_sign_seed_keypair(&point, output, $0) }
        }
        publicKey = PublicKey(point)
    }

    package func sign(_ message: [UInt8]) -> [UInt8] {
        var signature = [UInt8](repeating: 0, count: Self.signatureSize)
        _ = expanded.withPointer { crypto_sign_detached(&signature, nil, message, UInt64(message.count), $0) }
        return signature
    }
}
