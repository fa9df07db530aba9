import PairSafeCrypto

/// Tells one content from another, whatever their names.
package struct ContentMark: Equatable, Sendable {
    package struct Brief: Hashable, Sendable {
        package let size: Int
        let checksum: Identifier<Checksum>
    }

    package let brief: Brief
    /// Nil where the content passed by in an `add` or a removal, which a digest would slow down.
    package let digest: [UInt8]?

    package var size: Int { brief.size }

    package func matches(_ other: ContentMark) -> Bool {
        brief == other.brief && (digest == nil || other.digest == nil || digest == other.digest)
    }

    func write(to writer: inout ByteWriter) {
        writer.size(brief.size)
        writer.identifier(brief.checksum)
        writer.optional(digest) { $0.bytes($1) }
    }
}

extension ContentMark {
    init(from reader: inout ByteReader) throws {
        brief = Brief(size: try reader.size(), checksum: try reader.identifier())
        digest = try reader.optional { try $0.bytes(ContentDigest.size) }
    }
}

/// Makes the mark of content that comes in pieces.
package final class ContentMarker {
    private let checksum: Checksum = Checksum()
    private let digest: ContentDigest?
    private var size: Int = 0

    package init(withDigest: Bool) { digest = withDigest ? ContentDigest() : nil }

    package func add(_ bytes: UnsafeRawBufferPointer) {
        checksum.add(bytes)
        digest?.add(bytes)
        size += bytes.count
    }

    /// To be called once.
    package func finish() -> ContentMark {
        ContentMark(
            brief: ContentMark.Brief(size: size, checksum: Identifier(prefixOf: checksum.value)),
            digest: digest?.finish())
    }
}
