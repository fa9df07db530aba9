import PairSafeCrypto

/// Blocks of lines that name items, and so are padded and sealed under a key of the open safe. Each names the tag of
/// the one before it, so that none can be cut out unnoticed.
extension BlockFile {
    private static let fullBlock: Int = 32 << 10
    private static let paddingStep: Int = 128

    static func blocks<Line>(
        of lines: [Line], after lastTag: [UInt8]? = nil, key: LogKey, header: [UInt8],
        write: (inout ByteWriter, Line) -> Void
    )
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
                writer.optional(blocks.isEmpty ? lastTag : blocks.suffix(Cipher.tagSize)) { $0.bytes($1) }
                writer.pad(toMultipleOf: paddingStep)
            }
            blocks += block(key.seal(plaintext, header: header))
            plaintext.wipe()
        }
        return blocks
    }

    /// Like `scan`. A block that is repeated counts once, and one whose forerunner is gone ends a gap.
    func scanLines(keys: [LogKey], header: [UInt8], read: (inout ByteReader) throws -> Void) throws -> (
        end: Int, lastGapEnd: Int
    ) {
        var (tags, lastCut) = (Set<[UInt8]>(), 0)
        let scan = try scan { sealed, start in

            guard var plaintext = keys.lazy.compactMap({ try? $0.open(sealed[...], header: header) }).first else {
                return false
            }
            defer { plaintext.wipe() }
            guard tags.insert(sealed.suffix(Cipher.tagSize)).inserted else { return true }
            try? ByteReader.parse(plaintext[...]) { reader in
                while try reader.flag() { try read(&reader) }
                // Release 1 has only zeros here, or nothing.
                let rest = reader.rest()
                if rest.first == 1, !tags.contains(Array(rest.dropFirst().prefix(Cipher.tagSize))) { lastCut = start }
            }
            return true
        }
        return (scan.end, max(scan.lastGapEnd, lastCut))
    }
}
