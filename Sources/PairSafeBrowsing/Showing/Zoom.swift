import PairSafeMedia

/// How closely someone looks at a picture, and where.
package struct Zoom: Equatable, Sendable {
    /// Each step halves what is in sight, and at 0 that is the whole.
    package private(set) var steps: Int = 0
    /// As shares of the width and the height.
    package private(set) var centre: SIMD2<Double> = [0.5, 0.5]

    package init() {}
    package init(steps: Int, centre: SIMD2<Double>) { (self.steps, self.centre) = (steps, centre) }

    package var isWhole: Bool { steps == 0 }
    package var factor: Int { 1 << steps }

    /// What is in sight in a box of this shape. Nil for the whole.
    package func part(of whole: Extent, in box: Extent) -> Region? {
        guard !isWhole else { return nil }
        let size = sight(of: whole, in: box)
        let corner = centre * vector(whole) - size / 2
        return Region(left: Int(corner.x), top: Int(corner.y), size: Extent(Int(size.x), Int(size.y))).kept(
            inside: whole)
    }

    /// It goes one step past the picture's full size.
    package mutating func step(by count: Int, on whole: Extent, in box: Extent) {
        var closer = self
        closer.steps = max(0, steps + count)
        if count > 0, !isWhole, sight(of: whole, in: box).x <= Double(box.width) { return }
        self = closer.isWhole ? Zoom() : closer
    }

    /// By shares of what is in sight.
    package mutating func pan(by shares: SIMD2<Double>, on whole: Extent, in box: Extent) {
        let seen = pointwiseMin(sight(of: whole, in: box) / vector(whole), [1, 1])
        centre = (centre + shares * seen).clamped(lowerBound: seen / 2, upperBound: 1 - seen / 2)
    }

    private func sight(of whole: Extent, in box: Extent) -> SIMD2<Double> {
        vector(box) * (vector(whole) / vector(box)).max() / Double(factor)
    }

    private func vector(_ size: Extent) -> SIMD2<Double> { [Double(size.width), Double(size.height)] }
}
