import CDecoders

extension Decoders {
    /// A still picture, or an animation's first frame.
    static func webp(_ file: UnsafeBufferPointer<UInt8>, within box: Extent) throws(DecodingFailure) -> Picture {
        var (width, height) = (Int32(0), Int32(0))
        guard WebPGetInfo(file.baseAddress, file.count, &width, &height) != 0 else { throw .malformed }
        _ = try checkedSize(width, height)
        var data = WebPData(bytes: file.baseAddress, size: file.count)
        guard let decoder = WebPAnimDecoderNew(&data, nil) else { throw .malformed }
        defer { WebPAnimDecoderDelete(decoder) }
        var (info, time) = (WebPAnimInfo(), Int32(0))
        var rgba: UnsafeMutablePointer<UInt8>?
        guard WebPAnimDecoderGetInfo(decoder, &info) != 0, WebPAnimDecoderGetNext(decoder, &rgba, &time) != 0, let rgba
        else { throw .malformed }
        let size = try checkedSize(info.canvas_width, info.canvas_height)

        var exif = WebPChunkIterator()
        defer { WebPDemuxReleaseChunkIterator(&exif) }
        let hasEXIF = WebPDemuxGetChunk(WebPAnimDecoderGetDemuxer(decoder), "EXIF", 1, &exif) != 0
        let chunk = UnsafeRawBufferPointer(start: exif.chunk.bytes, count: hasEXIF ? exif.chunk.size : 0)
        let orientation = orientation(inChunk: chunk)
        return finished(.flattening(rgba, size: size, stride: size.width * 4), orientation, within: box)
    }
}
