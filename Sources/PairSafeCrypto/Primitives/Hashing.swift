import CSodium

package func sha256(_ message: [UInt8]) -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: 32)
    crypto_hash_sha256(&digest, message, UInt64(message.count))
    return digest
}

/// Compares in constant time.
package func areEqual(_ first: [UInt8], _ second: [UInt8]) -> Bool {
    first.count == second.count && sodium_memcmp(first, second, first.count) == 0
}

/// HMAC-SHA256, for a result that may be shown.
package func hmac(key: Secret, _ message: [UInt8]) -> [UInt8] {
    var code = [UInt8](repeating: 0, count: 32)
    key.withPointer { authenticate(key: $0, key.count, message, message.count, into: &code) }
    return code
}

/// HKDF-SHA256 (RFC 5869), which this libsodium lacks.
package func hkdf(_ material: Secret, salt: [UInt8], info: [UInt8], count: Int) -> Secret {
    let blocks = (count + 31) / 32
    precondition(blocks <= 255)
    let extracted = Secret(count: 32) { output in
        material.withPointer { authenticate(key: salt, salt.count, $0, material.count, into: output) }
    }
    let expanded = Secret(count: blocks * 32) { output in
        for block in 0..<blocks {
            let suffix = info + [UInt8(block + 1)]
            let previous = output + max(block - 1, 0) * 32
            extracted.withPointer {
                authenticate(key: $0, 32, previous, block == 0 ? 0 : 32, then: suffix, into: output + block * 32)
            }
        }
    }
    return count == expanded.count ? expanded : expanded.slice(0..<count)
}

extension Key {
    init(authenticating message: [UInt8], with key: Secret) {
        self.init(
            Secret(count: Self.size) { output in
                key.withPointer { authenticate(key: $0, key.count, message, message.count, into: output) }
            })
    }

    package init(deriving material: Secret, salt: [UInt8] = [], _ label: Label) {
        self.init(hkdf(material, salt: salt, info: label.bytes, count: Self.size))
    }
}

private func authenticate(
    key: UnsafePointer<UInt8>, _ keyCount: Int, _ message: UnsafePointer<UInt8>, _ messageCount: Int,
    then suffix: [UInt8] = [], into output: UnsafeMutablePointer<UInt8>
) {
    var state = crypto_auth_hmacsha256_state()
    crypto_auth_hmacsha256_init(&state, key, keyCount)
    crypto_auth_hmacsha256_update(&state, message, UInt64(messageCount))
    crypto_auth_hmacsha256_update(&state, suffix, UInt64(suffix.count))
    crypto_auth_hmacsha256_final(&state, output)
    sodium_memzero(&state, MemoryLayout<crypto_auth_hmacsha256_state>.size)
}
