import PairSafeCrypto

/// One direction of the channel. The nonce is the frame's number, so a frame opens only in its own place.
package struct FrameCipher {
    package static let headerSize: Int = 4

    private let cipher: Cipher
    private var next: UInt64 = 0
    private var hasFailed: Bool = false

    package init(key: ChannelKey) { cipher = Cipher(.chaCha20Poly1305, key: key) }

    /// Appends the frame's length, ciphertext and tag to `output`.
    package mutating func seal(_ frame: Frame, onto output: inout [UInt8]) {
        let start = output.count + Self.headerSize
        output += [UInt8](repeating: 0, count: Self.headerSize)
        frame.write(to: &output)
        let count = output.count - start
        let header = ByteWriter.build { $0.integer(UInt32(count)) }
        output.replaceSubrange((start - Self.headerSize)..<start, with: header)
        output += [UInt8](repeating: 0, count: Cipher.tagSize)
        let nonce = takeNonce()
        output.withUnsafeMutableBytes {
            let plaintext = UnsafeRawBufferPointer(rebasing: $0[start..<(start + count)])
            cipher.seal(plaintext, nonce: nonce, header: header, into: .init(rebasing: $0[start...]))
        }
    }

    /// How many bytes follow this header.
    package static func sealedSize(header: [UInt8], allowance: Allowance) throws(ProtocolError) -> Int {
        let count = header.prefix(headerSize).reduce(0) { $0 << 8 | Int($1) }
        guard count <= allowance.frame else { throw .oversize }
        return count + Cipher.tagSize
    }

    package mutating func open(header: [UInt8], sealed: ArraySlice<UInt8>) throws(ProtocolError) -> Frame {
        guard !hasFailed, let plaintext = try? cipher.open(sealed, nonce: takeNonce(), header: header) else {
            hasFailed = true
            throw .notAuthentic
        }
        return try Frame(parsing: plaintext)
    }

    private mutating func takeNonce() -> [UInt8] {
        defer { next += 1 }
        return [0, 0, 0, 0] + ByteWriter.build { $0.integer(next) }
    }
}
