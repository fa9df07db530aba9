import PairSafe
import PairSafeSandbox

/// A PDF, read by poppler's programs. Pages count from 1.
package struct PDFDocument {
    private static let mostPages: Int = 1_000_000
    private static let longestText: Int = 4 << 20

    private let content: any Content
    private let decoder: ConfinedDecoder

    package init(_ content: any Content, decoder: ConfinedDecoder) {
        self.content = content
        self.decoder = decoder
    }

    package func pageCount() throws -> Int {
        guard let count = try run("pdfinfo", ["-"], limit: Self.longestText).withBytes(Self.pageCount(in:)) else {
            throw PairSafeError.undecodable
        }
        return count
    }

    package func picture(ofPage page: Int, within box: Extent) throws -> Bitmap {
        let side = max(box.width, box.height)
        // Rounding may add a pixel to each side.
        let bounds = Extent(side + 1, side + 1)
        let arguments = Self.selecting(page) + ["-cropbox", "-scale-to", "\(side)", "-"]
        let answer = try run("pdftoppm", arguments, limit: bounds.area * 3 + 64)
        guard let bitmap = answer.withBytes({ Bitmap.fromPixmap($0, within: bounds) }) else {
            throw PairSafeError.undecodable
        }
        return bitmap.shrunk(to: box)
    }

    /// As untrusted as any item's text.
    package func text(ofPage page: Int) throws -> any Content {
        let arguments = Self.selecting(page) + ["-layout", "-nopgbrk", "-enc", "UTF-8", "-", "-"]
        return try run("pdftotext", arguments, limit: Self.longestText)
    }

    /// In reading order, with a form feed after each page.
    package func text(ofFirstPages count: Int, limit: Int) throws -> ContentInMemory {
        try run("pdftotext", ["-l", "\(count)", "-enc", "UTF-8", "-", "-"], limit: limit)
    }

    /// A title, which comes earlier, may hold a line that looks like the count.
    package static func pageCount(in report: UnsafeRawBufferPointer) -> Int? {
        let line = report.split(separator: 0x0a).last { $0.starts(with: "Pages:".utf8) }
        let count = line?.split(separator: 0x20).last.flatMap { Int(String(decoding: $0, as: UTF8.self)) }
        return count.flatMap { (1...mostPages).contains($0) ? $0 : nil }
    }

    private static func selecting(_ page: Int) -> [String] { ["-f", "\(page)", "-l", "\(page)"] }

    private func run(_ name: String, _ arguments: [String], limit: Int) throws -> ContentInMemory {
        try decoder.run(Program(name, from: .poppler), arguments, on: [content], limit: limit)
    }
}
