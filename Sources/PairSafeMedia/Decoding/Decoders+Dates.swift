import CDecoders

/// Finds when a picture was taken, without decoding its pixels.
extension Decoders {
    package static func dateTaken(_ file: UnsafeRawBufferPointer) throws(DecodingFailure) -> DateTaken? {
        guard case .picture(let format) = ContentKind(of: file) else { return nil }
        let file = file.assumingMemoryBound(to: UInt8.self)
        let chunk: [UInt8]
        switch format {
        case .jpeg: return dateTaken(in: file)
        case .gif: return nil
        case .png: chunk = exif(inPNG: file)
        case .webp: chunk = exif(inWebP: file)
        case .heif: chunk = try exif(inHEIF: file)
        }
        return chunk.withUnsafeBytes(marked).withUnsafeBufferPointer(dateTaken(in:))
    }

    private static func dateTaken(in data: UnsafeBufferPointer<UInt8>) -> DateTaken? {
        guard let exif = exif_data_new_from_data(data.baseAddress, UInt32(clamping: data.count)) else { return nil }
        defer { exif_data_unref(exif) }
        guard let entry = exif_content_get_entry(exif.pointee.ifd.2, EXIF_TAG_DATE_TIME_ORIGINAL)?.pointee else {
            return nil
        }
        // The field reads "2024:06:01 14:05:59".
        let text = UnsafeBufferPointer(start: entry.data, count: min(Int(entry.size), 19))
        return DateTaken(digits: text.filter { (0x30...0x39).contains($0) })
    }

    private static func exif(inPNG file: UnsafeBufferPointer<UInt8>) -> [UInt8] {
        guard let context = spng_ctx_new(0) else { return [] }
        defer { spng_ctx_free(context) }
        var exif = spng_exif()
        guard spng_set_png_buffer(context, file.baseAddress, file.count) == 0, spng_get_exif(context, &exif) == 0
        else { return [] }
        return Array(UnsafeRawBufferPointer(start: exif.data, count: exif.length))
    }

    private static func exif(inWebP file: UnsafeBufferPointer<UInt8>) -> [UInt8] {
        var (data, exif) = (WebPData(bytes: file.baseAddress, size: file.count), WebPChunkIterator())
        guard let demuxer = WebPDemux(&data) else { return [] }
        defer { WebPDemuxDelete(demuxer) }
        guard WebPDemuxGetChunk(demuxer, "EXIF", 1, &exif) != 0 else { return [] }
        defer { WebPDemuxReleaseChunkIterator(&exif) }
        return Array(UnsafeRawBufferPointer(start: exif.chunk.bytes, count: exif.chunk.size))
    }
}
