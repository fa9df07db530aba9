import Glibc

/// Opaque pixels: red, green and blue, row after row. They do not change once made, and are wiped on release.
package final class Bitmap: @unchecked Sendable {
    package let size: Extent
    private let storage: UnsafeMutablePointer<UInt8>

    package init<Failure>(_ size: Extent, fill: (UnsafeMutablePointer<UInt8>) throws(Failure) -> Void) throws(Failure) {
        self.size = size
        storage = .allocate(capacity: size.area * 3)
        storage.initialize(repeating: 0, count: size.area * 3)
        try fill(storage)
    }

    package convenience init(_ size: Extent, copying pixels: UnsafeRawPointer) {
        self.init(size) { UnsafeMutableRawPointer($0).copyMemory(from: pixels, byteCount: size.area * 3) }
    }

    deinit {
        explicit_bzero(storage, size.area * 3)
        storage.deallocate()
    }

    package func withPixels<Result>(_ body: (UnsafePointer<UInt8>) throws -> Result) rethrows -> Result {
        try withExtendedLifetime(self) { try body(storage) }
    }

    /// Averages the pixels that fall on each new one. A bitmap that fits already is returned as it is.
    package func shrunk(to box: Extent) -> Bitmap {
        let target = size.shrunk(to: box)
        guard target != size else { return self }
        let edges = (0...target.width).map { $0 * size.width / target.width }
        return withPixels { source in
            Bitmap(target) { pixels in
                var next = pixels
                for row in 0..<target.height {
                    let rows = row * size.height / target.height..<(row + 1) * size.height / target.height
                    for column in 0..<target.width {
                        average(source, columns: edges[column]..<edges[column + 1], rows: rows, into: next)
                        next += 3
                    }
                }
            }
        }
    }

    package func turned(_ orientation: Orientation) -> Bitmap {
        guard orientation != .upright else { return self }
        let target = orientation.applied(to: size)
        return withPixels { source in
            Bitmap(target) { pixels in
                for y in 0..<target.height {
                    for x in 0..<target.width {
                        let stored = orientation.storedPosition(x: x, y: y, in: size)
                        (pixels + (y * target.width + x) * 3)
                            .update(from: source + (stored.y * size.width + stored.x) * 3, count: 3)
                    }
                }
            }
        }
    }

    private func average(
        _ source: UnsafePointer<UInt8>, columns: Range<Int>, rows: Range<Int>, into pixel: UnsafeMutablePointer<UInt8>
    ) {
        var (red, green, blue) = (0, 0, 0)
        for y in rows {
            var next = source + (y * size.width + columns.lowerBound) * 3
            for _ in columns {
                (red, green, blue) = (red &+ Int(next[0]), green &+ Int(next[1]), blue &+ Int(next[2]))
                next += 3
            }
        }
        let share = 1 / Double(columns.count * rows.count)
        pixel[0] = UInt8(Double(red) * share + 0.5)
        pixel[1] = UInt8(Double(green) * share + 0.5)
        pixel[2] = UInt8(Double(blue) * share + 0.5)
    }
}

extension Bitmap {
    /// Lays pixels with alpha over mid-grey, on which both black and white drawings can be seen.
    static func flattening(_ rgba: UnsafePointer<UInt8>, size: Extent, stride: Int) -> Bitmap {
        Bitmap(size) { pixels in
            var next = pixels
            for y in 0..<size.height {
                var source = rgba + y * stride
                for _ in 0..<size.width {
                    let alpha = UInt32(source[3])
                    for channel in 0..<3 {
                        next[channel] = UInt8((UInt32(source[channel]) * alpha + 128 * (255 - alpha)) / 255)
                    }
                    (source, next) = (source + 4, next + 3)
                }
            }
        }
    }
}
