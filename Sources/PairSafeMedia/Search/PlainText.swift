import CUTF8Proc
import PairSafeCrypto

/// Text files in the encodings that people save them in.
enum PlainText {
    enum Encoding: Equatable {
        /// UTF-8, Latin-1, or a mixture.
        case bytes
        case utf16(isBigEndian: Bool)
    }

    /// What Windows keeps at 0x80 to 0x9f, where Latin-1 has only control codes.
    private static let windowsExtras: [Unicode.Scalar] = Array("€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ".unicodeScalars)

    /// Nil if this is not the start of a text.
    static func encoding(of sample: UnsafeRawBufferPointer) -> Encoding? {
        if sample.starts(with: [0xff, 0xfe]) { return .utf16(isBigEndian: false) }
        if sample.starts(with: [0xfe, 0xff]) { return .utf16(isBigEndian: true) }
        func isPlain(_ byte: UInt8) -> Bool { byte >= 0x20 || (0x09...0x0d).contains(byte) }
        if sample.allSatisfy(isPlain) || ContentKind(of: sample) == .text { return .bytes }
        // Without its mark, UTF-16 shows by the zero that goes with each Latin letter and each space.
        for low in 0...1 {
            let latin = stride(from: 0, to: sample.count - 1, by: 2).count {
                sample[$0 + 1 - low] == 0 && isPlain(sample[$0 + low])
            }
            if latin * 3 > sample.count { return .utf16(isBigEndian: low == 1) }
        }
        return nil
    }

    static func decoded(_ file: ContentInMemory, from encoding: Encoding) -> ContentInMemory {
        guard case .utf16(let isBigEndian) = encoding else { return file }
        return file.withBytes { bytes in
            ContentInMemory(capacity: bytes.count / 2 * 3) { buffer in
                var writer = TextWriter(buffer)
                _ = convertUTF16(bytes, isBigEndian: isBigEndian) { _ = writer.append($0) }
                return writer.count
            }
        }
    }

    /// A byte that starts no UTF-8 character is taken as Latin-1.
    static func scalar(in text: UnsafeRawBufferPointer, at offset: Int) -> (scalar: Unicode.Scalar, length: Int) {
        let byte = text[offset]
        if byte < 0x80 { return (Unicode.Scalar(byte), 1) }
        var value: utf8proc_int32_t = 0
        let start = text.baseAddress?.advanced(by: offset).assumingMemoryBound(to: UInt8.self)
        let length = utf8proc_iterate(start, text.count - offset, &value)
        if length > 0, let scalar = Unicode.Scalar(UInt32(value)) { return (scalar, length) }
        return (byte < 0xa0 ? windowsExtras[Int(byte) - 0x80] : Unicode.Scalar(byte), 1)
    }
}
