import TestSupport
import Testing

@testable import PairSafeBrowsing
@testable import PairSafeMedia

@Suite struct RegionTests {
    private func pixels(of bitmap: Bitmap) -> [UInt8] {
        bitmap.withPixels { Array(UnsafeBufferPointer(start: $0, count: bitmap.size.area * 3)) }
    }

    @Test(arguments: Orientation.allCases) func aPartIsCutFromTheUprightPicture(orientation: Orientation) throws {
        var random = SeededRandom(seed: orientation.rawValue)
        let stored = random.bytes(9 * 7 * 3).withUnsafeBytes { Bitmap(Extent(9, 7), copying: $0.baseAddress!) }
        let part = Region(left: 1, top: 2, size: Extent(4, 3))
        let cut = try StoredPicture(stored, orientation: orientation).picture(Framing(within: Extent(9, 9), part: part))
        #expect(
            pixels(of: cut.bitmap)
                == pixels(of: stored.turned(orientation).withPlane { $0.part(part).shrunk(to: part.size) }))
    }

    @Test func zoomingReachesTheFullSizeAndEveryCorner() {
        let (whole, box) = (Extent(16_320, 12_240), Extent(1_000, 500))
        var zoom = Zoom()
        for _ in 0..<20 { zoom.step(by: 1, on: whole, in: box) }
        #expect(zoom.part(of: whole, in: box)?.size == Extent(765, 382))
        for _ in 0..<40 { zoom.pan(by: [-0.5, -0.5], on: whole, in: box) }
        #expect(zoom.part(of: whole, in: box) == Region(size: Extent(765, 382)))
    }

    @Test(arguments: [Extent(1_080, 8_000), Extent(30_000, 900)]) func stripsOverlapAndCoverALongPicture(size: Extent) {
        let spans = ScanReader.strips(of: size).map {
            (start: $0.left + $0.top, length: size.width > size.height ? $0.size.width : $0.size.height)
        }
        #expect(zip(spans, spans.dropFirst()).allSatisfy { $0.start + $0.length > $1.start + 100 })
        #expect(spans.first?.start == 0 && spans.last.map { $0.start + $0.length } == max(size.width, size.height))
    }

    @Test(arguments: [(HighRange.perceptual, 0.58), (.hybrid, 0.75)]) func paperWhiteIsBrightAndHighlightsAreBrighter(
        range: HighRange, white: Double
    ) {
        #expect(abs(range.lightOnScreen(for: white) - 0.8) < 0.01)
        #expect((0.9...1).contains(range.lightOnScreen(for: 1)) && range.lightOnScreen(for: 0) == 0)
    }
}
