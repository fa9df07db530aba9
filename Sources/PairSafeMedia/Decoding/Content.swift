import Glibc
import PairSafe

/// Plaintext that can be read at any offset: an item, or something made from one.
package protocol Content: Sendable {
    var size: Int { get }

    /// Short only at the end.
    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws -> Int
}

extension ContentReader: Content {}

extension Content {
    package func kind() throws -> ContentKind {
        try withBytes(at: 0, count: ContentKind.sampleSize, ContentKind.init)
    }

    /// Lends a copy of up to `count` bytes, and wipes it afterwards.
    package func withBytes<Result>(
        at offset: Int, count: Int, _ body: (UnsafeRawBufferPointer) throws -> Result
    ) throws -> Result {
        try ContentInMemory(capacity: count) { try read(into: $0, at: offset) }.withBytes(body)
    }
}

/// A stretch of other content.
package struct ContentPart: Content {
    package let size: Int
    private let whole: any Content
    private let start: Int

    package init(of whole: any Content, from start: Int = 0, count: Int = .max) {
        (self.whole, self.start) = (whole, min(start, whole.size))
        size = min(count, whole.size - self.start)
    }

    package func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws -> Int {
        offset < size ? try whole.read(into: .init(rebasing: buffer.prefix(size - offset)), at: start + offset) : 0
    }
}

/// Bytes that do not change once made, and are wiped on release.
package final class ContentInMemory: Content, @unchecked Sendable {
    package private(set) var size: Int
    private let storage: UnsafeMutableRawPointer

    /// `fill` returns how many bytes it wrote. Pages that it leaves alone take no memory.
    package init(capacity: Int, fill: (UnsafeMutableRawBufferPointer) throws -> Int) rethrows {
        storage = .allocate(byteCount: capacity, alignment: 16)
        size = capacity  // All of it is wiped if `fill` throws.
        size = try fill(UnsafeMutableRawBufferPointer(start: storage, count: capacity))
    }

    /// Wipes the array that it is given.
    package convenience init(taking bytes: consuming [UInt8]) {
        var bytes = consume bytes
        self.init(capacity: bytes.count) { buffer in
            buffer.copyBytes(from: bytes)
            return buffer.count
        }
        explicit_bzero(&bytes, size)
    }

    /// As a C string.
    convenience init(terminating secret: Passphrase) {
        self.init(capacity: secret.withUTF8(\.count) + 1) { buffer in
            secret.withUTF8 { buffer.copyMemory(from: $0) }
            buffer[buffer.count - 1] = 0
            return buffer.count
        }
    }

    deinit {
        explicit_bzero(storage, size)
        storage.deallocate()
    }

    package func withBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try withExtendedLifetime(self) { try body(UnsafeRawBufferPointer(start: storage, count: size)) }
    }

    package func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) -> Int {
        withBytes { bytes in
            let part = UnsafeRawBufferPointer(rebasing: bytes.dropFirst(offset).prefix(buffer.count))
            buffer.copyMemory(from: part)
            return part.count
        }
    }
}
