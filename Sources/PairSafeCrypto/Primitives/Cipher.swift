import CLibcrypto

/// An AEAD under one key, for one thread at a time. The key schedule is wiped with the last reference.
package final class Cipher {
    package enum Algorithm: Sendable { case aes256GCM, chaCha20Poly1305 }

    package static let nonceSize: Int = 12
    package static let tagSize: Int = 16

    // Looking an algorithm up costs more than sealing a small item, and the results are immutable.
    nonisolated(unsafe) private static let aes: OpaquePointer? = EVP_CIPHER_fetch(nil, "AES-256-GCM", nil)
    nonisolated(unsafe) private static let chaCha: OpaquePointer? = EVP_CIPHER_fetch(nil, "ChaCha20-Poly1305", nil)

    private let context: OpaquePointer?

    package init<Use>(_ algorithm: Algorithm, key: Key<Use>) {
        let context = EVP_CIPHER_CTX_new()
        let cipher = algorithm == .aes256GCM ? Self.aes : Self.chaCha
        let isReady =
            context != nil && key.secret.withPointer { EVP_CipherInit_ex(context, cipher, nil, $0, nil, 1) } == 1
        precondition(isReady, "libcrypto does not offer a cipher that we need")
        self.context = context
    }

    deinit { EVP_CIPHER_CTX_free(context) }

    /// Writes the ciphertext and then the tag to `output`, which may start where `plaintext` does.
    package func seal(
        _ plaintext: UnsafeRawBufferPointer, nonce: [UInt8], header: [UInt8] = [],
        into output: UnsafeMutableRawBufferPointer
    ) {
        guard output.count == plaintext.count + Self.tagSize, let start = output.baseAddress,
            run(encrypting: true, plaintext, nonce: nonce, header: header, into: start), finish(),
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(Self.tagSize), start + plaintext.count) == 1
        else { fatalError("libcrypto failed to encrypt") }
    }

    /// On failure `output` is zeroed, so nothing unauthenticated is left to be used.
    package func open(
        _ sealed: UnsafeRawBufferPointer, nonce: [UInt8], header: [UInt8] = [],
        into output: UnsafeMutableRawBufferPointer
    ) throws(CryptoError) {
        guard sealed.count == output.count + Self.tagSize, let start = sealed.baseAddress else { throw .notAuthentic }
        let ciphertext = UnsafeRawBufferPointer(start: start, count: output.count)
        let tag = UnsafeMutableRawPointer(mutating: start + output.count)
        guard run(encrypting: false, ciphertext, nonce: nonce, header: header, into: output.baseAddress),
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(Self.tagSize), tag) == 1, finish()
        else {
            output.initializeMemory(as: UInt8.self, repeating: 0)
            throw .notAuthentic
        }
    }

    package func seal(_ plaintext: [UInt8], nonce: [UInt8], header: [UInt8] = []) -> [UInt8] {
        var sealed = [UInt8](repeating: 0, count: plaintext.count + Self.tagSize)
        plaintext.withUnsafeBytes { input in
            sealed.withUnsafeMutableBytes { seal(input, nonce: nonce, header: header, into: $0) }
        }
        return sealed
    }

    package func open(_ sealed: ArraySlice<UInt8>, nonce: [UInt8], header: [UInt8] = []) throws -> [UInt8] {
        let count = max(sealed.count - Self.tagSize, 0)
        return try [UInt8](unsafeUninitializedCapacity: count) { output, filled in
            try sealed.withUnsafeBytes {
                try open($0, nonce: nonce, header: header, into: .init(start: output.baseAddress, count: count))
            }
            filled = count
        }
    }

    private func run(
        encrypting: Bool, _ input: UnsafeRawBufferPointer, nonce: [UInt8], header: [UInt8],
        into output: UnsafeMutableRawPointer?
    ) -> Bool {
        precondition(nonce.count == Self.nonceSize)
        var count: Int32 = 0
        guard EVP_CipherInit_ex(context, nil, nil, nil, nonce, encrypting ? 1 : 0) == 1,
            header.isEmpty || EVP_CipherUpdate(context, nil, &count, header, Int32(header.count)) == 1
        else { return false }
        let source = input.assumingMemoryBound(to: UInt8.self).baseAddress
        let target = output?.assumingMemoryBound(to: UInt8.self)
        return input.isEmpty || EVP_CipherUpdate(context, target, &count, source, Int32(input.count)) == 1
    }

    private func finish() -> Bool {
        var (nothing, count): (UInt8, Int32) = (0, 0)
        return EVP_CipherFinal_ex(context, &nothing, &count) == 1
    }
}
