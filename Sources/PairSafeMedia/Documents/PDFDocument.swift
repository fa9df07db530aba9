import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// A PDF, read by poppler's programs. Pages count from 1.
package struct PDFDocument {
    private static let mostPages: Int = 1_000_000
    private static let longestText: Int = 4 << 20
    /// A smaller picture is a logo or an icon.
    private static let fewestPixelsInScan: Int = 50_000

    private let content: any Content
    private let decoder: ConfinedDecoder

    package init(_ content: any Content, decoder: ConfinedDecoder) {
        self.content = content
        self.decoder = decoder
    }

    /// A page has no pixels of its own, so its full size is that of A4 at 600 dots to the inch, in its own shape.
    static func fullSize(ofShape width: Double, by height: Double) -> Extent {
        let scale = (35_000_000 / (width * height)).squareRoot()
        return Extent(max(1, Int(width * scale)), max(1, Int(height * scale)))
    }

    package func pageCount() throws -> Int {
        guard let count = try run("pdfinfo", ["-"], limit: Self.longestText).withBytes(Self.pageCount(in:)) else {
            throw PairSafeError.undecodable
        }
        return count
    }

    package func picture(_ framing: Framing) throws -> Picture {
        let side = framing.part == nil ? max(framing.box.width, framing.box.height) : 1_024
        let whole = try draw(framing.page, side: side, within: Extent(side, side))
        let fullSize = Self.fullSize(ofShape: Double(whole.size.width), by: Double(whole.size.height))
        guard let part = framing.part?.kept(inside: fullSize) else {
            return Picture(bitmap: whole.shrunk(to: framing.box), fullSize: fullSize)
        }
        let size = part.size.shrunk(to: framing.box)
        func scaled(_ length: Int) -> Int { length * size.width / part.size.width }
        let cut = [
            "-x", "\(scaled(part.left))", "-y", "\(scaled(part.top))", "-W", "\(size.width)", "-H", "\(size.height)",
        ]
        let bitmap = try draw(framing.page, side: scaled(max(fullSize.width, fullSize.height)), cut, within: size)
        return Picture(bitmap: bitmap.shrunk(to: framing.box), fullSize: fullSize)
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

    /// The pages whose pictures are large enough to be a scan, or the strips of one.
    package func pagesWithScans() throws -> Set<Int> {
        try run("pdfimages", ["-list", "-"], limit: 4 * Self.longestText).withBytes(Self.pagesWithScans(in:))
    }

    /// Each row starts with a page, a number, a type, a width and a height.
    package static func pagesWithScans(in list: UnsafeRawBufferPointer) -> Set<Int> {
        var pixels: [Int: Int] = [:]
        for row in list.split(separator: 0x0a) {
            let numbers = row.split(separator: 0x20).prefix(5).compactMap {
                UInt32(String(decoding: $0, as: UTF8.self))
            }
            guard numbers.count == 4 else { continue }
            pixels[Int(numbers[0]), default: 0] += Int(min(numbers[2], 1 << 16)) * Int(min(numbers[3], 1 << 16))
        }
        return Set(pixels.filter { $0.value >= fewestPixelsInScan }.keys)
    }

    /// A title, which comes earlier, may hold a line that looks like the count.
    package static func pageCount(in report: UnsafeRawBufferPointer) -> Int? {
        let line = report.split(separator: 0x0a).last { $0.starts(with: "Pages:".utf8) }
        let count = line?.split(separator: 0x20).last.flatMap { Int(String(decoding: $0, as: UTF8.self)) }
        return count.flatMap { (1...mostPages).contains($0) ? $0 : nil }
    }

    private static func selecting(_ page: Int) -> [String] { ["-f", "\(page)", "-l", "\(page)"] }

    private func draw(_ page: Int, side: Int, _ options: [String] = [], within box: Extent) throws -> Bitmap {
        // Rounding may add a pixel to each side.
        let bounds = Extent(box.width + 1, box.height + 1)
        let arguments = Self.selecting(page) + options + ["-cropbox", "-scale-to", "\(side)", "-"]
        let answer = try run("pdftoppm", arguments, limit: bounds.area * 3 + 64)
        guard let bitmap = answer.withBytes({ Bitmap.fromPixmap($0, within: bounds) }) else {
            throw PairSafeError.undecodable
        }
        return bitmap
    }

    private func run(_ name: String, _ arguments: [String], limit: Int) throws -> ContentInMemory {
        var errors: File?
        let complaints: ChildOutput
        do {
            let pipe = try makePipe()
            (errors, complaints) = (pipe.writing, ChildOutput(reading: pipe.reading))
        }
        do {
            return try decoder.run(
                Program(name, from: .poppler), arguments, on: [content], errors: errors, limit: limit)
        } catch let error as PairSafeError where error.cause == .undecodable {
            errors = nil
            guard complaints.lastLine?.hasSuffix("Incorrect password") == true else { throw error }
            throw PairSafeError(.failed, .needsPassword, "It is a PDF that needs a password.")
        }
    }
}
