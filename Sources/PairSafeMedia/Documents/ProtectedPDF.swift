import CDecoders
import Glibc
import PairSafe
import PairSafeSystem

/// A PDF with its password, which goes to the confined child through the pipe. Calls block.
package struct ProtectedPDF {
    private static let longestText: Int = 4 << 20

    private let files: [any Content]
    private let decoder: ConfinedDecoder

    package init(_ content: any Content, password: Passphrase, decoder: ConfinedDecoder) {
        (files, self.decoder) = ([ContentInMemory(terminating: password), content], decoder)
    }

    package func picture(_ framing: Framing) throws -> Picture {
        try DecoderAnswer.picture(
            in: run(.protectedPage, framing, limit: DecoderAnswer.limit(for: framing.box)), within: framing.box)
    }

    package func text(ofPage page: Int) throws -> any Content {
        try run(.protectedText, Framing(within: Extent(1, 1), page: page), limit: Self.longestText)
    }

    private func run(_ job: DecoderJob, _ framing: Framing, limit: Int) throws -> ContentInMemory {
        try decoder.run(.decoder(), [job.rawValue] + framing.arguments, on: files, withLengths: true, limit: limit)
    }

    /// The child's side.
    static func serve(_ framing: Framing, asText: Bool) throws {
        guard let password = readSized(from: STDIN_FILENO, limit: ConfinedDecoder.largestFile),
            let file = readSized(from: STDIN_FILENO, limit: ConfinedDecoder.largestFile)
        else { throw DecodingFailure.malformed }
        try file.withBytes { file in
            let page = password.withBytes { open(page: framing.page, of: file, password: $0) }
            guard asText else { return try DecoderAnswer.write(page.flatMap { draw($0, framing) }) }
            var opened = try page.get()
            guard let text = protected_pdf_text(&opened) else { return }
            try BorrowedStream.output.write(UnsafeRawBufferPointer(start: text, count: strlen(text)))
        }
    }

    private static func open(page number: Int, of file: UnsafeRawBufferPointer, password: UnsafeRawBufferPointer)
        -> Result<PDFPage, DecodingFailure>
    {
        guard protected_pdf_load_library() else { return .failure(.needsPopplerLibrary) }
        var page = PDFPage()
        let outcome = protected_pdf_open(
            file.assumingMemoryBound(to: UInt8.self).baseAddress, file.count,
            password.assumingMemoryBound(to: CChar.self).baseAddress, Int32(clamping: number - 1), &page)
        if outcome == PROTECTED_PDF_WRONG_PASSWORD { return .failure(.wrongPassword) }
        let isSane = [page.width, page.height].allSatisfy((1...1e6).contains)
        return outcome == PROTECTED_PDF_OPEN && isSane ? .success(page) : .failure(.malformed)
    }

    private static func draw(_ page: PDFPage, _ framing: Framing) -> Result<Picture, DecodingFailure> {
        var (page, isDrawn) = (page, false)
        let fullSize = PDFDocument.fullSize(ofShape: page.width, by: page.height)
        let part = framing.part?.kept(inside: fullSize) ?? Region(size: fullSize)
        let size = part.size.shrunk(to: framing.box)
        let scale = Double(size.width) / Double(part.size.width)
        let bitmap = Bitmap(size) { pixels in
            isDrawn = protected_pdf_draw(
                &page, scale * Double(fullSize.width) / page.width, scale * Double(part.left), scale * Double(part.top),
                Int32(size.width), Int32(size.height), pixels)
        }
        return isDrawn
            ? .success(Picture(bitmap: bitmap, fullSize: fullSize, pageCount: Int(page.page_count)))
            : .failure(.malformed)
    }
}
