import PairSafeCrypto

/// Blocks of lines that name items, and so are padded and sealed under a key of the open safe.
extension BlockFile {
    private static let fullBlock: Int = 32 << 10
    private static let paddingStep: Int = 128

    static func blocks<Line>(of lines: [Line], key: LogKey, header: [UInt8], write: (inout ByteWriter, Line) -> Void)
        -> [UInt8]
    {
        var (blocks, rest) = ([UInt8](), lines[...])
        while !rest.isEmpty {
            var plaintext = ByteWriter.build { writer in
                while writer.output.count < fullBlock, let line = rest.popFirst() {
                    writer.flag(true)
                    write(&writer, line)
                }
                writer.flag(false)
                writer.pad(toMultipleOf: paddingStep)
            }
            blocks += block(key.seal(plaintext, header: header))
            plaintext.wipe()
        }
        return blocks
    }

    /// Like `scan`. A block that is repeated counts once.
    func scanLines(keys: [LogKey], header: [UInt8], read: (inout ByteReader) throws -> Void) throws -> (
        end: Int, lastGapEnd: Int
    ) {
        var tags: Set<[UInt8]> = []
        return try scan { sealed in
            guard var plaintext = keys.lazy.compactMap({ try? $0.open(sealed[...], header: header) }).first else {
                return false
            }
            defer { plaintext.wipe() }
            guard tags.insert(sealed.suffix(Cipher.tagSize)).inserted else { return true }
            try? ByteReader.parse(plaintext[...]) { reader in
                while try reader.flag() { try read(&reader) }
                _ = reader.rest()
            }
            return true
        }
    }
}
