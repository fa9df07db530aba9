import PairSafeMedia
import Testing

/// A hostile item may have taken the decoder over, so its answers are hostile too.
@Suite struct DecoderAnswerTests {
    private let box: Extent = Extent(4, 4)

    private func answer(_ numbers: [UInt32], pixels: Int) -> [UInt8] {
        (numbers + [1, 0]).withUnsafeBytes { [UInt8]($0) } + [UInt8](repeating: 7, count: pixels * 3)
    }

    private func sizes(in bytes: [UInt8], count: Int) -> [Extent?] {
        bytes.withUnsafeBytes { bytes in
            var rest = bytes
            return (0..<count).map { _ in try? DecoderAnswer.take(from: &rest, within: box).get().bitmap.size }
        }
    }

    @Test func aFailureSparesTheAnswersAfterIt() {
        let bytes = answer([9, 0, 0, 0, 0, 0], pixels: 0) + answer([0, 0, 4, 3, 40, 30], pixels: 12)
        #expect(sizes(in: bytes, count: 3) == [nil, Extent(4, 3), nil])
    }

    @Test(arguments: [(5, 1), (1, 5), (0, 4), (UInt32.max, UInt32.max)])
    func aSizeThatWasNotAskedForIsRefused(width: UInt32, height: UInt32) {
        #expect(sizes(in: answer([0, 0, width, height, 1, 1], pixels: 25), count: 1) == [nil])
    }

    @Test func anAnswerCutAnywhereIsRefused() {
        let whole = answer([0, 0, 2, 2, 2, 2], pixels: 4)
        for length in 0..<whole.count { #expect(sizes(in: Array(whole.prefix(length)), count: 1) == [nil]) }
    }

    @Test func aPixmapMustHoldExactlyItsPixels() {
        func size(_ text: String) -> Extent? {
            Array(text.utf8).withUnsafeBytes { Bitmap.fromPixmap($0, within: box)?.size }
        }
        #expect(size("P6\n2 1\n255\n\n\n\n   ") == Extent(2, 1))
        let wrong = [
            "", "P6\n1 1\n255", "P6\n1 1\n255\nab", "P6\n1 1\n255\nabcd", "P6\n-1 -1\n255\nabc", "P6\n0 0\n255\n",
        ]
        for text in wrong + ["P5\n1 1\n255\nabc", "P6\n5 1\n255\nabcabcabcabcabc"] { #expect(size(text) == nil) }
    }

    @Test func aPageCountIsBounded() {
        func count(_ report: String) -> Int? { Array(report.utf8).withUnsafeBytes { PDFDocument.pageCount(in: $0) } }
        #expect(count("Title: x\nPages: 9\nPages:      3\nEncrypted: no\n") == 3)
        for report in ["", "Pages:", "Pages: 0", "Pages: -1", "Pages: 9223372036854775807"] {
            #expect(count(report) == nil)
        }
    }
}
