import CDecoders

extension Decoders {
    static func png(_ file: UnsafeBufferPointer<UInt8>, within box: Extent) throws(DecodingFailure) -> Picture {
        guard let context = spng_ctx_new(0) else { throw .malformed }
        defer { spng_ctx_free(context) }
        var header = spng_ihdr()
        guard spng_set_png_buffer(context, file.baseAddress, file.count) == 0, spng_get_ihdr(context, &header) == 0
        else { throw .malformed }
        let size = try checkedSize(header.width, header.height)
        let rgba = UnsafeMutablePointer<UInt8>.allocate(capacity: size.area * 4)
        defer { rgba.deallocate() }
        let (format, flags) = (Int32(SPNG_FMT_RGBA8.rawValue), Int32(SPNG_DECODE_TRNS.rawValue))
        guard spng_decode_image(context, rgba, size.area * 4, format, flags) == 0 else { throw .malformed }

        var exif = spng_exif()
        let hasEXIF = spng_get_exif(context, &exif) == 0
        let orientation = hasEXIF ? orientation(inChunk: .init(start: exif.data, count: exif.length)) : .upright
        return finished(.flattening(rgba, size: size, stride: size.width * 4), orientation, within: box)
    }
}
