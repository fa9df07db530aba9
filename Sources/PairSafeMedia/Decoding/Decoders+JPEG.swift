import CDecoders

extension Decoders {
    static func jpeg(_ file: UnsafeBufferPointer<UInt8>, within box: Extent) throws(DecodingFailure) -> Picture {
        guard let decoder = tjInitDecompress() else { throw .malformed }
        defer { tjDestroy(decoder) }
        var (width, height, sampling, space) = (Int32(0), Int32(0), Int32(0), Int32(0))
        // A header that only draws a warning still gives its size.
        tjDecompressHeader3(decoder, file.baseAddress, UInt(file.count), &width, &height, &sampling, &space)
        let stored = try checkedSize(width, height, limit: mostJPEGPixels)
        let orientation = orientation(in: file)
        let size = cheapestSize(of: stored, covering: stored.shrunk(to: orientation.applied(to: box)))

        var isPartial = false
        func decode(as format: TJPF, into pixels: UnsafeMutablePointer<UInt8>) throws(DecodingFailure) {
            let status = tjDecompress2(
                decoder, file.baseAddress, UInt(file.count), pixels, Int32(size.width), 0, Int32(size.height),
                format.rawValue, TJFLAG_LIMITSCANS)
            guard status == 0 || tjGetErrorCode(decoder) == TJERR_WARNING.rawValue else { throw .malformed }
            isPartial = status != 0
        }
        let bitmap = try Bitmap(size) { pixels throws(DecodingFailure) in
            guard space == TJCS_CMYK.rawValue || space == TJCS_YCCK.rawValue else {
                return try decode(as: TJPF_RGB, into: pixels)
            }
            let inks = UnsafeMutablePointer<UInt8>.allocate(capacity: size.area * 4)
            defer { inks.deallocate() }
            try decode(as: TJPF_CMYK, into: inks)
            // JPEG files hold the inks inverted.
            for index in 0..<size.area * 3 {
                let ink = inks + index / 3 * 4
                pixels[index] = UInt8(Int(ink[index % 3]) * Int(ink[3]) / 255)
            }
        }
        return Picture(
            bitmap: finished(bitmap, orientation, within: box).bitmap, fullSize: orientation.applied(to: stored),
            isPartial: isPartial)
    }

    /// Decoding at an eighth, a quarter or half the size skips most of the work.
    private static func cheapestSize(of stored: Extent, covering wanted: Extent) -> Extent {
        [8, 4, 2].map { Extent((stored.width + $0 - 1) / $0, (stored.height + $0 - 1) / $0) }
            .first { wanted.fits(in: $0) } ?? stored
    }
}
