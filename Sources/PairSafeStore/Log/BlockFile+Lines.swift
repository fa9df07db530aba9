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
        try scanLines(keys: keys, header: header, while: { true }, read: read)
    }

    func scanLines(
        keys: [LogKey], header: [UInt8], while goesOn: () -> Bool, read: (inout ByteReader) throws -> Void
    ) throws -> (end: Int, lastGapEnd: Int) {
        // Half a tag tells blocks apart well enough, and this is all that grows with the file.
        func start(of tag: some Collection<UInt8>) -> UInt64 { tag.prefix(8).reduce(0) { $0 << 8 | UInt64($1) } }
        var (tags, lastCut) = (Set<UInt64>(), 0)
        let scan = try scan { sealed, offset in
            guard goesOn() else { return true }
            guard var plaintext = keys.lazy.compactMap({ try? $0.open(sealed[...], header: header) }).first else {
                return false
            }
            defer { plaintext.wipe() }
            guard tags.insert(start(of: sealed.suffix(Cipher.tagSize))).inserted else { return true }
            try? ByteReader.parse(plaintext[...]) { reader in
                while try reader.flag() { try read(&reader) }
                // Release 1 has only zeros here, or nothing.
                let rest = reader.rest()
                if rest.first == 1, !tags.contains(start(of: rest.dropFirst())) { lastCut = offset }
            }
            return true
        }
        return (scan.end, max(scan.lastGapEnd, lastCut))
    }
}
