/// Small values under ChaCha20-Poly1305 with a random nonce: nonce, ciphertext, tag.
extension Key {
    package static var envelopeOverhead: Int { Cipher.nonceSize + Cipher.tagSize }

    /// The size of a wrapped key.
    package static var wrappedSize: Int { size + envelopeOverhead }

    package func seal(_ plaintext: [UInt8], header: [UInt8]) -> [UInt8] {
        let nonce = randomBytes(Cipher.nonceSize)
        return nonce + Cipher(.chaCha20Poly1305, key: self).seal(plaintext, nonce: nonce, header: header)
    }

    package func open(_ envelope: ArraySlice<UInt8>, header: [UInt8]) throws -> [UInt8] {
        guard envelope.count >= Self.envelopeOverhead else { throw CryptoError.notAuthentic }
        let nonce = Array(envelope.prefix(Cipher.nonceSize))
        return try Cipher(.chaCha20Poly1305, key: self).open(
            envelope.dropFirst(nonce.count), nonce: nonce, header: header)
    }

    /// Seals a key straight from guarded memory, so that ordinary buffers only ever hold it wrapped.
    package func wrap<Other>(_ key: Key<Other>, header: [UInt8]) -> [UInt8] {
        let nonce = randomBytes(Cipher.nonceSize)
        var sealed = [UInt8](repeating: 0, count: Self.size + Cipher.tagSize)
        key.secret.withBytes { input in
            sealed.withUnsafeMutableBytes {
                Cipher(.chaCha20Poly1305, key: self).seal(input, nonce: nonce, header: header, into: $0)
            }
        }
        return nonce + sealed
    }

    package func unwrap<Other>(_ envelope: [UInt8], header: [UInt8]) throws -> Key<Other> {
        guard envelope.count == Self.wrappedSize else { throw CryptoError.notAuthentic }
        let nonce = Array(envelope.prefix(Cipher.nonceSize))
        let secret = try Secret(count: Self.size) { output in
            try envelope.dropFirst(nonce.count).withUnsafeBytes {
                try Cipher(.chaCha20Poly1305, key: self)
                    .open($0, nonce: nonce, header: header, into: .init(start: output, count: Self.size))
            }
        }
        return Key<Other>(secret)
    }
}
