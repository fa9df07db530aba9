import CSodium

/// Bytes in guarded memory, wiped when the last reference goes. Passing one around never copies the bytes.
package final class Secret: @unchecked Sendable, CustomStringConvertible, CustomReflectable {
    package let count: Int
    let bytes: UnsafeMutablePointer<UInt8>

    /// `fill` gets zeroed memory, and is the only code that ever writes to it.
    package init<Failure>(count: Int, fill: (UnsafeMutablePointer<UInt8>) throws(Failure) -> Void) throws(Failure) {
        self.count = count
        bytes = GuardedMemory.allocate(count).assumingMemoryBound(to: UInt8.self)
        try fill(bytes)
    }

    package convenience init(randomByteCount count: Int) {
        self.init(count: count) { randombytes_buf($0, count) }
    }

    package convenience init(copying source: UnsafeRawBufferPointer) {
        self.init(count: source.count) {
            UnsafeMutableRawBufferPointer(start: $0, count: source.count).copyMemory(from: source)
        }
    }

    deinit { GuardedMemory.release(bytes, count: count) }

    /// Lends the bytes for one call; the pointer must not outlive `body`.
    package func withBytes<Result, Failure>(
        _ body: (UnsafeRawBufferPointer) throws(Failure) -> Result
    ) throws(Failure) -> Result {
        defer { withExtendedLifetime(self) {} }
        return try body(UnsafeRawBufferPointer(start: bytes, count: count))
    }

    /// Lends the bytes in the form that C libraries take.
    func withPointer<Result>(_ body: (UnsafePointer<UInt8>) -> Result) -> Result {
        withExtendedLifetime(self) { body(bytes) }
    }

    package func slice(_ range: Range<Int>) -> Secret { withBytes { Secret(copying: .init(rebasing: $0[range])) } }

    /// These bytes after `context`, without leaving guarded memory.
    package func behind(_ context: [UInt8]) -> Secret {
        context.withUnsafeBytes(Secret.init(copying:)).followed(by: self)
    }

    package func followed(by other: Secret) -> Secret {
        Secret(count: count + other.count) { output in
            withPointer { output.update(from: $0, count: count) }
            other.withPointer { (output + count).update(from: $0, count: other.count) }
        }
    }

    /// Compares in constant time.
    package func equals(_ other: Secret) -> Bool {
        count == other.count && withPointer { own in other.withPointer { sodium_memcmp(own, $0, count) == 0 } }
    }

    package var description: String { "(secret)" }
    package var customMirror: Mirror { Mirror(self, children: [:]) }
}

/// A 32-byte secret whose type says what it is for.
package struct Key<Use>: Sendable {
    package static var size: Int { 32 }
    package let secret: Secret

    package init(_ secret: Secret) {
        precondition(secret.count == Self.size)
        self.secret = secret
    }

    func exclusiveOr(_ other: Key) -> Secret {
        Secret(count: Self.size) { output in
            secret.withPointer { own in
                other.secret.withPointer { for index in 0..<Self.size { output[index] = own[index] ^ $0[index] } }
            }
        }
    }

    package static func random() -> Key { Key(Secret(randomByteCount: size)) }
}
