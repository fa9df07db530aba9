import CXXHash

/// XXH3-128, big-endian. It finds rot without a key, and is no defence against a forger.
package final class Checksum {
    package static let size: Int = 16
    private let state: OpaquePointer?

    package init() {
        state = XXH3_createState()
        precondition(state != nil, "out of memory")
        XXH3_128bits_reset(state)
    }

    deinit {
        checksum_wipe(state)
        XXH3_freeState(state)
    }

    package func add(_ bytes: UnsafeRawBufferPointer) { checksum_update(state, bytes.baseAddress, bytes.count) }

    package var value: [UInt8] {
        let hash = XXH3_128bits_digest(state)
        return Identifier<Checksum>(high: hash.high64, low: hash.low64).bytes
    }

    package static func of(_ bytes: UnsafeRawBufferPointer) -> Identifier<Checksum> {
        let hash = XXH3_128bits(bytes.baseAddress, bytes.count)
        return Identifier(high: hash.high64, low: hash.low64)
    }
}
