import CSodium

/// What one guess at a passphrase costs in Argon2id.
package struct PassphraseCost: Equatable, Sendable {
    package static let standard: PassphraseCost = PassphraseCost(kibibytes: 256 * 1024, passes: 3)
    package static let saltSize: Int = 16

    package let kibibytes: UInt32
    package let passes: UInt32

    package init(kibibytes: UInt32, passes: UInt32) {
        self.kibibytes = kibibytes
        self.passes = passes
    }

    /// A stored cost outside these bounds is damage, and must not decide how much we allocate.
    package var isPlausible: Bool { (8...1024 * 1024).contains(kibibytes) && (1...16).contains(passes) }

    package func stretch(_ passphrase: Secret, salt: [UInt8]) throws(CryptoError) -> WrappingKey {
        precondition(salt.count == Self.saltSize)
        let secret = try Secret(count: WrappingKey.size) { output throws(CryptoError) in
            let status = passphrase.withPointer {
                crypto_pwhash(
                    output, UInt64(WrappingKey.size), UnsafeRawPointer($0).assumingMemoryBound(to: CChar.self),
                    UInt64(passphrase.count), salt, UInt64(passes), Int(kibibytes) * 1024, crypto_pwhash_ALG_ARGON2ID13)
            }
            guard status == 0 else { throw .outOfMemory }
        }
        return WrappingKey(secret)
    }
}
