import PairSafeCrypto
import PairSafeMedia

/// Decides from their own pixels, decoded on this machine, whether one picture is a copy of another. Every spot must
/// agree, so that two pages that differ in one digit are told apart.
struct CloseLook {
    private struct Key: Hashable {
        let id: String
        let size: Extent
    }

    private static let largestSketch: Extent = Extent(1_024, 1_024)
    private static let mostKept: Int = 64
    /// Out of 255: at any one spot, on average, and in colour. A faint picture is allowed less at a spot.
    private static let tolerance: (spot: ClosedRange<Int>, mean: Int, colour: Int) = (6...36, 3, 32)

    private static let rounding: Double = 0.1

    private let pictures: LooksRecords
    private var sketches: [Key: Sketch] = [:]

    init(at pictures: LooksRecords) { self.pictures = pictures }

    mutating func isCopy(_ copy: Specimen, of original: Specimen) throws -> Bool {
        try meanDifference(of: copy, from: original).map { $0 <= Double(Self.tolerance.mean) } ?? false
    }

    /// True if nothing but rounding tells them apart.
    mutating func isSame(_ one: Specimen, as other: Specimen) throws -> Bool {
        try one.looks.fullSize == other.looks.fullSize
            && meanDifference(of: one, from: other).map { $0 < Self.rounding } == true
    }

    /// Nil if they differ at any spot.
    private mutating func meanDifference(of copy: Specimen, from original: Specimen) throws -> Double? {
        // At half the smaller one's size, the traces of resizing and compressing are mostly gone.
        let size = Extent(copy.looks.fullSize.width / 2, copy.looks.fullSize.height / 2).shrunk(to: Self.largestSketch)
        guard let one = try sketch(of: original, size: size), let other = try sketch(of: copy, size: size) else {
            return nil
        }
        let (spot, _, colour) = Self.tolerance
        let limit = min(one.contrast / 5, spot.upperBound)
        guard limit >= spot.lowerBound, let difference = one.difference(from: other, atMost: limit) else { return nil }
        return difference.largestInColour <= colour ? Double(difference.total) / Double(size.area) : nil
    }

    /// Nil if the record misstates the picture's size, which decides what is kept.
    private mutating func sketch(of specimen: Specimen, size: Extent) throws -> Sketch? {
        let key = Key(id: specimen.item.id, size: size)
        if let sketch = sketches[key] { return sketch }
        // The decoder shrinks evenly only by a whole factor.
        let full = specimen.looks.fullSize
        let longest = max(full.width, full.height)
        let side = longest / ((longest - 1) / Picture.largest.width + 1)
        guard let picture = try pictures.still(in: specimen.item, within: Extent(side, side)), picture.fullSize == full
        else { return nil }
        if sketches.count == Self.mostKept { sketches = [:] }
        sketches[key] = Sketch(of: picture.bitmap, size: size)
        return sketches[key]
    }
}
