import CLibcrypto

/// ML-KEM-768, which libcrypto has from version 3.5. It is looked up by name, so one build runs with and without it.
package enum MLKEM {
    package static let ciphertextSize: Int = 1088
    fileprivate static let name: String = "ML-KEM-768"
    fileprivate static let secretSize: Int = 32

    package static let isAvailable: Bool = {
        let algorithm = EVP_KEM_fetch(nil, name, nil)
        defer { EVP_KEM_free(algorithm) }
        ERR_clear_error()
        return algorithm != nil
    }()

    /// Runs one operation with a key, and frees the key.
    fileprivate static func using<Value>(_ key: OpaquePointer?, _ operation: (OpaquePointer) throws -> Value?)
        throws(CryptoError) -> Value
    {
        let context = key.flatMap { EVP_PKEY_CTX_new_from_pkey(nil, $0, nil) }
        defer {
            EVP_PKEY_CTX_free(context)
            EVP_PKEY_free(key)
            ERR_clear_error()
        }
        guard let context, let value = try? operation(context) else { throw .weakPublicKey }
        return value
    }
}

/// A public ML-KEM key. A machine without the algorithm can still store one.
package struct EncapsulationKey: Equatable, Sendable {
    package static let size: Int = 1184
    package let bytes: [UInt8]

    fileprivate init(bytes: [UInt8]) { self.bytes = bytes }

    package init(from reader: inout ByteReader) throws(EncodingFault) { bytes = try reader.bytes(Self.size) }

    /// libcrypto makes FIPS 203's check of a key as it takes it in.
    package var isValid: Bool { (try? MLKEM.using(imported()) { _ in true }) == true }

    package func encapsulate() throws(CryptoError) -> (ciphertext: [UInt8], secret: Secret) {
        try MLKEM.using(imported()) { context in
            var ciphertext = [UInt8](repeating: 0, count: MLKEM.ciphertextSize)
            var (ciphertextSize, secretSize, isDone) = (ciphertext.count, MLKEM.secretSize, false)
            let secret = Secret(count: secretSize) {
                isDone =
                    EVP_PKEY_encapsulate_init(context, nil) == 1
                    && EVP_PKEY_encapsulate(context, &ciphertext, &ciphertextSize, $0, &secretSize) == 1
            }
            return isDone ? (ciphertext, secret) : nil
        }
    }

    private func imported() -> OpaquePointer? {
        EVP_PKEY_new_raw_public_key_ex(nil, MLKEM.name, nil, bytes, bytes.count)
    }
}

/// An ML-KEM key pair. Only its seed is kept, since that can lie in guarded memory.
package struct DecapsulationKey: Sendable {
    package static let seedSize: Int = 64

    package let publicKey: EncapsulationKey
    private let seed: Secret

    package init(seed: Secret = Secret(randomByteCount: seedSize)) throws(CryptoError) {
        let key = Self.expand(seed)
        self.seed = seed
        publicKey = try MLKEM.using(key) { _ in
            var (bytes, size) = ([UInt8](repeating: 0, count: EncapsulationKey.size), EncapsulationKey.size)
            return EVP_PKEY_get_raw_public_key(key, &bytes, &size) == 1 ? EncapsulationKey(bytes: bytes) : nil
        }
    }

    /// An altered ciphertext is no error: it gives a secret that nobody else has.
    package func decapsulate(_ ciphertext: [UInt8]) throws(CryptoError) -> Secret {
        try MLKEM.using(Self.expand(seed)) { context in
            var (size, isDone) = (MLKEM.secretSize, false)
            let secret = Secret(count: size) {
                isDone =
                    EVP_PKEY_decapsulate_init(context, nil) == 1
                    && EVP_PKEY_decapsulate(context, $0, &size, ciphertext, ciphertext.count) == 1
            }
            return isDone ? secret : nil
        }
    }

    private static func expand(_ seed: Secret) -> OpaquePointer? {
        guard let context = EVP_PKEY_CTX_new_from_name(nil, MLKEM.name, nil) else { return nil }
        defer { EVP_PKEY_CTX_free(context) }
        return "seed".withCString { name in
            seed.withPointer { bytes in
                let parameters = [
                    OSSL_PARAM_construct_octet_string(name, .init(mutating: bytes), seed.count),
                    OSSL_PARAM_construct_end(),
                ]
                var key: OpaquePointer?
                guard EVP_PKEY_keygen_init(context) == 1, EVP_PKEY_CTX_set_params(context, parameters) == 1,
                    EVP_PKEY_generate(context, &key) == 1
                else { return nil }
                return key
            }
        }
    }
}
