import CSodium

/// BLAKE2b-256 of content that comes in pieces. Unlike a `Checksum`, it cannot be made to collide.
package final class ContentDigest {
    package static let size: Int = 32

    /// libsodium wants its state aligned to 64 bytes.
    private let memory: UnsafeMutableRawPointer = .allocate(byteCount: crypto_generichash_statebytes(), alignment: 64)
    private var state: OpaquePointer { OpaquePointer(memory) }

    package init() { crypto_generichash_init(state, nil, 0, Self.size) }

    deinit {
        sodium_memzero(memory, crypto_generichash_statebytes())
        memory.deallocate()
    }

    package func add(_ bytes: UnsafeRawBufferPointer) {
        guard let start = bytes.baseAddress else { return }
        crypto_generichash_update(state, start.assumingMemoryBound(to: UInt8.self), UInt64(bytes.count))
    }

    /// To be called once.
    package func finish() -> [UInt8] {
        var digest = [UInt8](repeating: 0, count: Self.size)
        crypto_generichash_final(state, &digest, Self.size)
        return digest
    }
}
