import CSodium

/// Working space for decrypted content, wiped on release. It is not locked: the limit on that is kept for keys.
package final class PlaintextBuffer {
    package let bytes: UnsafeMutableRawBufferPointer

    package init(count: Int) { bytes = .allocate(byteCount: count, alignment: 64) }

    deinit {
        if let start = bytes.baseAddress { sodium_memzero(start, bytes.count) }
        bytes.deallocate()
    }

    package func starts(with other: UnsafeRawBufferPointer) -> Bool {
        guard let own = bytes.baseAddress, let start = other.baseAddress else { return other.isEmpty }
        return other.count <= bytes.count && memcmp(own, start, other.count) == 0
    }

    package func prefix(_ count: Int) -> UnsafeMutableRawBufferPointer { .init(rebasing: bytes[..<count]) }
}
