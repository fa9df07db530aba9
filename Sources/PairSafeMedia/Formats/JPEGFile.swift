import CDecoders
import Glibc

enum JPEGFile {
    static func open(_ file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> StoredPicture {
        var header = JPEGHeader()
        guard jpeg_file_header(file.baseAddress, file.count, &header) else { throw .malformed }
        defer { free(header.profile) }
        let size = try StoredPicture.checkedSize(header.width, header.height, limit: StoredPicture.mostPixels)
        let colours = ColourSpace(profile: header.profile, count: Int(header.profile_size))
        let inks = header.is_inked ? colours : nil
        return StoredPicture(
            size: size, orientation: EXIFData(file).orientation, colours: inks == nil ? colours : .standard
        ) {
            region, wanted throws(DecodingFailure) in try decode(region, of: file, covering: wanted, inks: inks)
        }
    }

    /// The small picture that a camera puts in the EXIF data, which may be older than the last edit.
    static func glimpse(_ start: UnsafeBufferPointer<UInt8>, _ framing: Framing) throws(DecodingFailure) -> Picture {
        let exif = EXIFData(start)
        return try exif.thumbnail.withUnsafeBufferPointer { file throws(DecodingFailure) in
            var stored = try open(file)
            stored.orientation = exif.orientation
            return try stored.picture(framing)
        }
    }

    private static func decode(
        _ region: Region, of file: UnsafeBufferPointer<UInt8>, covering wanted: Extent, inks: ColourSpace?
    ) throws(DecodingFailure) -> (Bitmap, isPartial: Bool) {
        // Decoding at an eighth, a quarter or half the size skips most of the work.
        let divisor = [8, 4, 2].first { wanted.fits(in: Extent(region.size.width / $0, region.size.height / $0)) } ?? 1
        let size = Extent((region.size.width + divisor - 1) / divisor, (region.size.height + divisor - 1) / divisor)
        var outcome = JPEG_FILE_FAILED
        func decode(into pixels: UnsafeMutablePointer<UInt8>) throws(DecodingFailure) {
            outcome = Int(
                jpeg_file_decode(
                    file.baseAddress, file.count, Int32(divisor), Int32(region.left / divisor),
                    Int32(region.top / divisor), Int32(size.width), Int32(size.height), pixels))
            if outcome == JPEG_FILE_FAILED { throw .malformed }
        }
        guard let inks else { return (try Bitmap(size, fill: decode), outcome == JPEG_FILE_PARTIAL) }
        let amounts = UnsafeMutablePointer<UInt8>.allocate(capacity: size.area * 4)
        defer { amounts.deallocate() }
        try decode(into: amounts)
        let bitmap = inks.convert(amounts, size: size, from: LCMS_INVERTED_INKS) ?? mixed(amounts, size: size)
        return (bitmap, outcome == JPEG_FILE_PARTIAL)
    }

    private static func mixed(_ invertedInks: UnsafePointer<UInt8>, size: Extent) -> Bitmap {
        Bitmap(size) { pixels in
            for index in 0..<size.area * 3 {
                let ink = invertedInks + index / 3 * 4
                pixels[index] = UInt8(Int(ink[index % 3]) * Int(ink[3]) / 255)
            }
        }
    }
}
