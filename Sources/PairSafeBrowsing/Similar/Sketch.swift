import Glibc
import PairSafeMedia

/// A picture smoothed down to a chosen size: its brightness, then two planes of colour with a quarter of each side.
struct Sketch: Sendable {
    struct Difference {
        var total: Int = 0
        var largestInColour: Int = 0
    }

    /// The shares of red, green and blue in Y, Cb and Cr, and what is added.
    private static let planes: [SIMD4<Float>] = [
        [0.299, 0.587, 0.114, 0], [-0.169, -0.331, 0.5, 128], [0.5, -0.419, -0.081, 128],
    ]

    let size: Extent
    let samples: ContentInMemory

    static func byteCount(for size: Extent) -> Int { size.area + 2 * colourSize(for: size).area }

    private static func colourSize(for size: Extent) -> Extent { Extent((size.width + 3) / 4, (size.height + 3) / 4) }

    init?(_ size: Extent, samples: ContentInMemory) {
        guard samples.size == Self.byteCount(for: size) else { return nil }
        self.size = size
        self.samples = samples
    }

    init(of bitmap: Bitmap, size: Extent) {
        self.size = size
        samples = ContentInMemory(capacity: Self.byteCount(for: size)) { buffer in
            var done = 0
            for (index, mixture) in Self.planes.enumerated() {
                let size = index == 0 ? size : Self.colourSize(for: size)
                Self.draw(bitmap, mixture, size: size, into: .init(rebasing: buffer[done...]))
                done += size.area
            }
            return done
        }
    }

    /// From its darkest sample to its brightest.
    var contrast: Int {
        samples.withBytes { Int($0.prefix(size.area).max() ?? 0) - Int($0.prefix(size.area).min() ?? 0) }
    }

    /// Nil if the brightness differs by more than `limit` anywhere. Both must have one size.
    func difference(from other: Sketch, atMost limit: Int) -> Difference? {
        samples.withBytes { own in
            other.samples.withBytes { others in
                var (difference, index, area) = (Difference(), 0, size.area)
                while index < own.count {
                    let gap = abs(Int(own[index]) - Int(others[index]))
                    if index >= area {
                        if gap > difference.largestInColour { difference.largestInColour = gap }
                    } else if gap > limit {
                        return nil
                    } else {
                        difference.total += gap
                    }
                    index += 1
                }
                return difference
            }
        }
    }

    /// Each sample is a mean under a tent that is twice its width, so it hardly depends on how the source was sampled.
    private static func draw(
        _ bitmap: Bitmap, _ mixture: SIMD4<Float>, size: Extent, into plane: UnsafeMutableRawBufferPointer
    ) {
        let (width, red, green, blue) = (bitmap.size.width, mixture.x, mixture.y, mixture.z)
        let (columns, rows) = (tents(from: width, to: size.width), tents(from: bitmap.size.height, to: size.height))
        let sums = UnsafeMutablePointer<Float>.allocate(capacity: width)
        defer {
            explicit_bzero(sums, width * MemoryLayout<Float>.size)
            sums.deallocate()
        }
        bitmap.withPixels { pixels in
            for (y, row) in rows.enumerated() {
                sums.initialize(repeating: mixture.w, count: width)
                for (step, weight) in row.weights.enumerated() {
                    var (pixel, x) = (pixels + (row.start + step) * width * 3, 0)
                    while x < width {
                        sums[x] += weight * (red * Float(pixel[0]) + green * Float(pixel[1]) + blue * Float(pixel[2]))
                        (pixel, x) = (pixel + 3, x + 1)
                    }
                }
                for (x, column) in columns.enumerated() {
                    var (sum, step): (Float, Int) = (0.5, 0)
                    while step < column.weights.count {
                        sum += column.weights[step] * sums[column.start + step]
                        step += 1
                    }
                    plane[y * size.width + x] = UInt8(min(max(sum, 0), 255))
                }
            }
        }
    }

    private static func tents(from source: Int, to target: Int) -> [(start: Int, weights: [Float])] {
        let scale = Float(source) / Float(target)
        let reach = max(scale, 1)
        return (0..<target).map { index in
            let centre = (Float(index) + 0.5) * scale
            let covered = max(Int(centre - reach), 0)..<min(Int(centre + reach) + 1, source)
            let weights = covered.map { max(1 - abs(Float($0) + 0.5 - centre) / reach, 0) }
            let total = weights.reduce(0, +)
            return (covered.lowerBound, weights.map { $0 / total })
        }
    }
}
