import CUTF8Proc

/// Turns what a person typed or saved into the bytes that are hashed, without leaving guarded memory.
package enum PassphraseText {
    package enum Fault: Error { case empty, tooLong, severalLines, notText }

    package static let mostBytes: Int = 1024

    /// The most input worth reading: UTF-16 and decomposed forms are longer than the passphrase they spell.
    package static let mostInputBytes: Int = 8 * mostBytes

    /// Drops a byte-order mark and blanks at both ends, converts marked UTF-16 to UTF-8, and composes to NFC.
    package static func normalise(_ input: UnsafeRawBufferPointer) throws(Fault) -> Secret {
        guard input.count <= mostInputBytes else { throw .tooLong }
        let decoded = try decode(input)
        return try decoded.withBytes { (text: UnsafeRawBufferPointer) throws(Fault) in
            var line = text.dropFirst(text.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0)
            line = line.drop(while: isBlank)
            while let last = line.last, isBlank(last) { line = line.dropLast() }
            guard !line.isEmpty else { throw .empty }
            guard !line.contains(0) else { throw .notText }
            guard !line.contains(where: isLineEnd) else { throw .severalLines }
            let composed = try compose(UnsafeRawBufferPointer(rebasing: line))
            guard composed.count <= mostBytes else { throw .tooLong }
            return composed
        }
    }

    private static func isBlank(_ byte: UInt8) -> Bool { byte == 0x20 || byte == 0x09 || isLineEnd(byte) }
    private static func isLineEnd(_ byte: UInt8) -> Bool { byte == 0x0a || byte == 0x0d }

    static func decode(_ input: UnsafeRawBufferPointer) throws(Fault) -> Secret {
        let isBigEndian = input.starts(with: [0xfe, 0xff])
        guard isBigEndian || input.starts(with: [0xff, 0xfe]) else { return Secret(copying: input) }
        var count = 0
        var isText = false
        let output = Secret(count: input.count * 2) { bytes in
            isText = convertUTF16(input, isBigEndian: isBigEndian) {
                bytes[count] = $0
                count += 1
            }
        }
        guard isText else { throw .notText }
        return output.slice(0..<count)
    }

    private static func compose(_ text: UnsafeRawBufferPointer) throws(Fault) -> Secret {
        let options = utf8proc_option_t(UTF8PROC_STABLE.rawValue | UTF8PROC_COMPOSE.rawValue)
        let source = text.assumingMemoryBound(to: UInt8.self).baseAddress
        let scalars = utf8proc_decompose(source, text.count, nil, 0, options)
        guard scalars >= 0 else { throw .notText }
        var count = -1
        // A multiple of 16 bytes keeps guarded memory aligned; the spare room holds the terminator.
        let output = Secret(count: (scalars / 4 + 1) * 16) { bytes in
            let buffer = UnsafeMutableRawPointer(bytes).assumingMemoryBound(to: utf8proc_int32_t.self)
            guard utf8proc_decompose(source, text.count, buffer, scalars, options) == scalars else { return }
            count = utf8proc_reencode(buffer, scalars, options)
        }
        guard count >= 0 else { throw .notText }
        return output.slice(0..<count)
    }
}
