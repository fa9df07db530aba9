import CDecoders

enum PNGFile {
    static func open(_ file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> StoredPicture {
        guard let context = spng_ctx_new(0) else { throw .malformed }
        defer { spng_ctx_free(context) }
        spng_set_option(context, SPNG_KEEP_UNKNOWN_CHUNKS, 1)
        var header = spng_ihdr()
        guard spng_set_png_buffer(context, file.baseAddress, file.count) == 0, spng_get_ihdr(context, &header) == 0
        else { throw .malformed }
        let size = try StoredPicture.checkedSize(header.width, header.height, limit: StoredPicture.mostPixelsAtOnce)
        let rgba = UnsafeMutablePointer<UInt8>.allocate(capacity: size.area * 4)
        defer { rgba.deallocate() }
        let (format, flags) = (Int32(SPNG_FMT_RGBA8.rawValue), Int32(SPNG_DECODE_TRNS.rawValue))
        guard spng_decode_image(context, rgba, size.area * 4, format, flags) == 0 else { throw .malformed }
        return StoredPicture(
            .flattening(rgba, size: size, stride: size.width * 4), orientation: exif(in: context).orientation,
            colours: colours(in: context))
    }

    /// Only what comes before the pixels.
    static func exif(in file: UnsafeBufferPointer<UInt8>) -> EXIFData? {
        guard let context = spng_ctx_new(0) else { return nil }
        defer { spng_ctx_free(context) }
        return spng_set_png_buffer(context, file.baseAddress, file.count) == 0 ? exif(in: context) : nil
    }

    private static func exif(in context: OpaquePointer) -> EXIFData {
        var exif = spng_exif()
        spng_get_exif(context, &exif)
        return EXIFData(chunk: UnsafeRawBufferPointer(start: exif.data, count: exif.length))
    }

    private static func colours(in context: OpaquePointer) -> ColourSpace {
        var (count, profile): (UInt32, spng_iccp) = (0, spng_iccp())
        spng_get_unknown_chunks(context, nil, &count)
        var chunks = [spng_unknown_chunk](repeating: spng_unknown_chunk(), count: Int(count))
        spng_get_unknown_chunks(context, &chunks, &count)
        for chunk in chunks
        where withUnsafeBytes(of: chunk.type, { $0.elementsEqual("cICP".utf8) }) && chunk.length == 4 {
            let codes = UnsafeRawBufferPointer(start: chunk.data, count: 4)
            return .coded(primaries: Int(codes[0]), transfer: Int(codes[1]))
        }
        spng_get_iccp(context, &profile)
        return ColourSpace(profile: profile.profile, count: profile.profile_len)
    }
}
