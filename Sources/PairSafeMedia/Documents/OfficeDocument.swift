import CDecoders
import PairSafe

/// The text of a Word, Excel, PowerPoint or OpenDocument file, each of which is a zip of XML files.
package enum OfficeDocument {
    private static let longestText: Int = 16 << 20
    private static let mostUnpacked: Int = 256 << 20
    /// The parts with words, by the start of their paths, in the order in which they are read.
    private static let wordyParts: [String] = [
        "xl/sharedStrings", "xl/worksheets/sheet", "xl/comments", "word/document", "word/header", "word/footer",
        "word/footnotes", "word/endnotes", "word/comments", "ppt/slides/slide", "ppt/notesSlides/notesSlide",
        "content.xml",
        "styles.xml",
    ]

    /// Blocks.
    package static func text(of content: any Content, decoder: ConfinedDecoder) throws -> (
        text: ContentInMemory, isCutShort: Bool
    ) {
        try ConfinedDecoder.checkSize(of: content)
        let answer = try LastingDecoder(decoder, job: .office).answer(to: content, limit: longestText + 2)
        let start = answer.withBytes { Array($0.prefix(2)) }
        guard start.count == 2 else { throw DecodingFailure(inAnswer: start.first).explained }
        return (ContentInMemory(capacity: answer.size - 2) { answer.read(into: $0, at: 2) }, start[1] == 1)
    }

    /// What the confined child says: a failure alone; or 0, whether it was cut short, and the text.
    package static func answer(for file: UnsafeRawBufferPointer) -> ContentInMemory {
        do {
            let parts = try wordyParts(in: file)
            guard !parts.isEmpty else { throw DecodingFailure.notADocument }
            let markup = OfficeMarkup()
            for (path, xml) in parts where markup.text.count <= longestText {
                guard markup.read(xml, isStringTable: path.hasPrefix(wordyParts[0])) else {
                    throw DecodingFailure.malformed
                }
            }
            return ContentInMemory(
                taking: [0, markup.text.count > longestText ? 1 : 0] + markup.text.prefix(longestText))
        } catch {
            return ContentInMemory(taking: [UInt8((error as? DecodingFailure ?? .malformed).rawValue)])
        }
    }

    private static func wordyParts(in file: UnsafeRawBufferPointer) throws(DecodingFailure) -> [(
        path: String, xml: [UInt8]
    )] {
        guard let calls = archive_calls()?.pointee else { throw .needsLibarchive }
        let archive = calls.archive_read_new()
        defer { _ = calls.archive_read_free(archive) }
        _ = calls.archive_read_support_format_zip(archive)
        guard calls.archive_read_open_memory(archive, file.baseAddress, file.count) == ARCHIVE_OK else {
            throw .malformed
        }
        var (parts, room): ([(rank: Int, path: String, xml: [UInt8])], Int) = ([], mostUnpacked)
        var (entry, buffer): (OpaquePointer?, [UInt8]) = (nil, [UInt8](repeating: 0, count: 64 << 10))
        while case let status = calls.archive_read_next_header(archive, &entry), status != ARCHIVE_EOF {
            guard status >= ARCHIVE_WARN else { throw .malformed }
            guard let path = calls.archive_entry_pathname(entry).map({ String(cString: $0) }), path.hasSuffix(".xml"),
                let rank = wordyParts.firstIndex(where: path.hasPrefix)
            else { continue }
            var xml: [UInt8] = []
            while case let count = calls.archive_read_data(archive, &buffer, buffer.count), count != 0 {
                guard count > 0 else { throw .malformed }
                room -= count
                guard room >= 0 else { throw .unpacksTooLarge }
                xml += buffer[..<count]
            }
            parts.append((rank, path, xml))
        }
        // The tenth slide comes after the ninth.
        return parts.sorted { ($0.rank, $0.path.count, $0.path) < ($1.rank, $1.path.count, $1.path) }.map {
            ($0.path, $0.xml)
        }
    }
}
