import CDecoders

enum WebPFile {
    /// A still picture, or an animation's first frame.
    static func open(_ file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> StoredPicture {
        var (width, height) = (Int32(0), Int32(0))
        guard WebPGetInfo(file.baseAddress, file.count, &width, &height) != 0 else { throw .malformed }
        _ = try StoredPicture.checkedSize(width, height, limit: StoredPicture.mostPixelsAtOnce)
        var data = WebPData(bytes: file.baseAddress, size: file.count)
        guard let decoder = WebPAnimDecoderNew(&data, nil) else { throw .malformed }
        defer { WebPAnimDecoderDelete(decoder) }
        var (info, time) = (WebPAnimInfo(), Int32(0))
        var rgba: UnsafeMutablePointer<UInt8>?
        guard WebPAnimDecoderGetInfo(decoder, &info) != 0, WebPAnimDecoderGetNext(decoder, &rgba, &time) != 0, let rgba
        else { throw .malformed }
        let size = try StoredPicture.checkedSize(
            info.canvas_width, info.canvas_height, limit: StoredPicture.mostPixelsAtOnce)
        let profile = chunk("ICCP", of: file)
        return StoredPicture(
            .flattening(rgba, size: size, stride: size.width * 4), orientation: exif(in: file).orientation,
            colours: profile.isEmpty ? .standard : .profile(profile))
    }

    static func exif(in file: UnsafeBufferPointer<UInt8>) -> EXIFData { EXIFData(chunk: chunk("EXIF", of: file)) }

    private static func chunk(_ name: String, of file: UnsafeBufferPointer<UInt8>) -> [UInt8] {
        var (data, found) = (WebPData(bytes: file.baseAddress, size: file.count), WebPChunkIterator())
        guard let demuxer = WebPDemux(&data) else { return [] }
        defer { WebPDemuxDelete(demuxer) }
        guard WebPDemuxGetChunk(demuxer, name, 1, &found) != 0 else { return [] }
        defer { WebPDemuxReleaseChunkIterator(&found) }
        return Array(UnsafeRawBufferPointer(start: found.chunk.bytes, count: found.chunk.size))
    }
}
