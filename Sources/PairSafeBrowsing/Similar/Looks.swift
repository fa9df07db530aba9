import Glibc
import PairSafeMedia

/// Roughly what a picture looks like, as a `looks` record holds it: its width and height, then a small sketch. The
/// partner may have written that record, so it only ever says which pictures are worth comparing.
package struct Looks: Sendable {
    /// A smaller picture shows too little to judge.
    static let sides: ClosedRange<Int> = 32...(1 << 22)
    private static let side: Int = 32
    private static let headerSize: Int = 8
    /// What resizing and recompressing may do to a sample of the sketch.
    private static let tolerance: Int = 12
    private static let frequencies: Int = 8
    private static let cosines: [[Float]] = (0..<frequencies).map { frequency in
        (0..<side).map { cosf(.pi * Float(frequency) * (Float($0) + 0.5) / Float(side)) }
    }

    package let fullSize: Extent
    private let sketch: Sketch

    package init?(of picture: Picture) {
        guard Self.sides.contains(picture.fullSize.width), Self.sides.contains(picture.fullSize.height) else {
            return nil
        }
        fullSize = picture.fullSize
        sketch = Sketch(of: picture.bitmap, size: Extent(Self.side, Self.side))
    }

    package init?(record: ContentInMemory) {
        guard record.size > Self.headerSize else { return nil }
        let sides = record.withBytes { bytes in
            [0, 4].map { Int(UInt32(bigEndian: bytes.loadUnaligned(fromByteOffset: $0, as: UInt32.self))) }
        }
        let samples = ContentInMemory(capacity: record.size - Self.headerSize) {
            record.read(into: $0, at: Self.headerSize)
        }
        guard sides.allSatisfy(Self.sides.contains), let sketch = Sketch(Extent(Self.side, Self.side), samples: samples)
        else { return nil }
        fullSize = Extent(sides[0], sides[1])
        self.sketch = sketch
    }

    /// The caller wipes it.
    package var payload: [UInt8] {
        let header = [fullSize.width, fullSize.height].map { UInt32($0).bigEndian }.withUnsafeBytes { Array($0) }
        return sketch.samples.withBytes { header + $0 }
    }

    /// A picture of one tone is like too many others to be a copy of any.
    package var isFlat: Bool { sketch.contrast <= Self.tolerance }

    /// The perceptual hash: which of the 64 coarsest cosine waves are stronger than their median.
    package var hash: UInt64 {
        let strengths = sketch.samples.withBytes { samples in
            Self.cosines.flatMap { across in
                let rows = (0..<Self.side).map { y in Self.sum(across) { Float(samples[y * Self.side + $0]) } }
                return Self.cosines.map { down in Self.sum(down) { rows[$0] } }
            }
        }
        let median = strengths.sorted()[strengths.count / 2]
        return strengths.reduce(0) { $0 << 1 | ($1 > median ? 1 : 0) }
    }

    /// Nil if they differ in shape, or plainly in what they show.
    package func distance(to other: Looks) -> Int? {
        let (one, another) = (fullSize.width * other.fullSize.height, fullSize.height * other.fullSize.width)
        guard abs(one - another) * 30 <= one,
            let difference = sketch.difference(from: other.sketch, atMost: Self.tolerance),
            difference.largestInColour <= Self.tolerance
        else { return nil }
        return difference.total
    }

    private static func sum(_ wave: [Float], times sample: (Int) -> Float) -> Float {
        wave.indices.reduce(0) { $0 + wave[$1] * sample($1) }
    }
}
