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

    func withPlane<Result>(_ body: (PixelPlane) -> Result) -> Result {
        withPixels { body(PixelPlane(start: $0, size: size, stride: size.width * 3)) }
    }

    /// A bitmap that fits already is returned as it is.
    package func shrunk(to box: Extent) -> Bitmap { size.fits(in: box) ? self : withPlane { $0.shrunk(to: box) } }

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
