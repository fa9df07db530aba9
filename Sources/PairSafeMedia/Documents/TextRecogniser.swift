import PairSafe
import PairSafeSandbox

/// Reads the text in pictures with tesseract, which only ever sees plain pixels.
package struct TextRecogniser {
    /// An A4 page at 240 dots to the inch.
    package static let resolution: Extent = Extent(2_800, 2_800)
    private static let longestAnswer: Int = 4 << 20

    private static let leastConfidence: Int = 60

    private let program: Program
    package let languages: Languages

    package init(decoder: ConfinedDecoder) throws {
        program = try Program("tesseract", from: .tesseract)
        let installed = try decoder.run(program, ["--list-langs"], on: [], limit: Self.longestAnswer).withBytes {
            $0.split(separator: 0x0a).dropFirst().map { String(decoding: $0, as: UTF8.self) }
        }
        languages = Languages(installed: installed)
        if languages.isEmpty { throw PairSafeError.missing("a language for tesseract", from: .tesseractLanguage) }
    }

    package func text(in bitmap: Bitmap, decoder: ConfinedDecoder) throws -> ContentInMemory {
        let header = ContentInMemory(taking: Array("P6\n\(bitmap.size.width) \(bitmap.size.height)\n255\n".utf8))
        let pixels = ContentInMemory(capacity: bitmap.size.area * 3) { buffer in
            bitmap.withPixels { buffer.copyMemory(from: UnsafeRawBufferPointer(start: $0, count: buffer.count)) }
            return buffer.count
        }
        func run(_ options: [String]) throws -> ContentInMemory {
            try decoder.run(program, ["stdin", "stdout"] + options, on: [header, pixels], limit: Self.longestAnswer)
        }
        // It fails to name the script of a page with few letters.
        let script = languages.needsScript ? (try? run(["--psm", "0"]))?.withBytes(Self.script(inReport:)) : nil
        let names = languages.choice(forScript: script).joined(separator: "+")
        return try run(["-l", names, "--psm", languages.canDetectScript ? "1" : "3", "-c", "tessedit_create_tsv=1"])
            .withBytes(Self.lines(inTable:))
    }

    private static func script(inReport report: UnsafeRawBufferPointer) -> String? {
        report.split(separator: 0x0a).first { $0.starts(with: "Script: ".utf8) }
            .map { String(decoding: $0.dropFirst(8), as: UTF8.self) }
    }

    /// Tesseract's table has a row for each line, then one for each of its words. It sees letters in grass and clouds
    /// too, so a line is kept only if it is sure of one real word in it.
    package static func lines(inTable table: UnsafeRawBufferPointer) -> ContentInMemory {
        let (level, confidence, word) = (0, 10, 11)
        let rows = table.split(separator: 0x0a).map { $0.split(separator: 0x09, omittingEmptySubsequences: false) }
        let lines = rows.split { $0.count != word + 1 || !$0[level].elementsEqual("5".utf8) }.filter { line in
            line.contains { row in
                let percent = Int(String(decoding: row[confidence].prefix { $0 != 0x2e }, as: UTF8.self)) ?? 0
                return percent >= leastConfidence && row[word].count >= 3
            }
        }
        return ContentInMemory(capacity: table.count) { buffer in
            var writer = TextWriter(buffer)
            for line in lines {
                for (index, row) in line.enumerated() {
                    for byte in row[word] { _ = writer.append(byte) }
                    _ = writer.append(UInt8(index == line.count - 1 ? 0x0a : 0x20))
                }
            }
            return writer.count
        }
    }
}
