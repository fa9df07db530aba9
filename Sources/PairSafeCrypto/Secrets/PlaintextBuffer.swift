import CSodium

/// Working space for decrypted content, wiped on release. It is not locked: the limit on that is kept for keys.
package final class PlaintextBuffer {
    package let bytes: UnsafeMutableRawBufferPointer

    /// A wider alignment goes through `memalign`, which fragments the heap of glibc 2.36 as buffers come and go.
    package init(count: Int) { bytes = .allocate(byteCount: count, alignment: 16) }

    deinit {
        if let start = bytes.baseAddress { sodium_memzero(start, bytes.count) }
        bytes.deallocate()
    }

    package func prefix(_ count: Int) -> UnsafeMutableRawBufferPointer { .init(rebasing: bytes[..<count]) }
}

extension [UInt8] {
    /// Zeroes the bytes in a way that the optimiser cannot drop.
    package mutating func wipe() {
        withUnsafeMutableBytes { if let start = $0.baseAddress { sodium_memzero(start, $0.count) } }
    }
}

extension UnsafeRawBufferPointer {
    /// Not in constant time: for content, never for keys.
    package func hasSameBytes(as other: UnsafeRawBufferPointer) -> Bool {
        guard let own = baseAddress, let start = other.baseAddress else { return isEmpty && other.isEmpty }
        return count == other.count && memcmp(own, start, count) == 0
    }
}
