import CDecoders

enum GIFFile {
    private typealias GIF = UnsafeMutablePointer<GifFileType>

    /// giflib's one-call reader would decode all of them.
    static func firstFrame(of file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> Bitmap {
        let unread = UnsafeMutablePointer<UnsafeBufferPointer<UInt8>>.allocate(capacity: 1)
        defer { unread.deallocate() }
        unread.initialize(to: file)
        let read: InputFunc = { gif, buffer, count in
            guard let unread = gif?.pointee.UserData?.assumingMemoryBound(to: UnsafeBufferPointer<UInt8>.self),
                let start = unread.pointee.baseAddress
            else { return 0 }
            let count = min(Int(count), unread.pointee.count)
            buffer?.update(from: start, count: count)
            unread.pointee = UnsafeBufferPointer(rebasing: unread.pointee[count...])
            return Int32(count)
        }
        guard let gif = DGifOpen(unread, read, nil) else { throw .malformed }
        defer { DGifCloseFile(gif, nil) }
        return try frame(of: gif, transparent: try skipToFrame(of: gif))
    }

    /// Returns the frame's transparent colour, or -1.
    private static func skipToFrame(of gif: GIF) throws(DecodingFailure) -> Int32 {
        var control = GraphicsControlBlock()
        control.TransparentColor = NO_TRANSPARENT_COLOR
        var record = UNDEFINED_RECORD_TYPE
        while DGifGetRecordType(gif, &record) == GIF_OK, record == EXTENSION_RECORD_TYPE {
            var code: Int32 = 0
            var block: UnsafeMutablePointer<GifByteType>?
            guard DGifGetExtension(gif, &code, &block) == GIF_OK else { throw .malformed }
            if code == GRAPHICS_EXT_FUNC_CODE, let block { DGifExtensionToGCB(Int(block[0]), block + 1, &control) }
            while block != nil {
                guard DGifGetExtensionNext(gif, &block) == GIF_OK else { throw .malformed }
            }
        }
        guard record == IMAGE_DESC_RECORD_TYPE, DGifGetImageDesc(gif) == GIF_OK else { throw .malformed }
        return control.TransparentColor
    }

    private static func frame(of gif: GIF, transparent: Int32) throws(DecodingFailure) -> Bitmap {
        let frame = gif.pointee.Image
        let size = try StoredPicture.checkedSize(frame.Width, frame.Height, limit: StoredPicture.mostPixelsAtOnce)
        guard let map = (frame.ColorMap ?? gif.pointee.SColorMap)?.pointee else { throw .malformed }
        let grey = GifColorType(Red: 128, Green: 128, Blue: 128)
        let palette = (0..<256).map { $0 < map.ColorCount && $0 != transparent ? map.Colors[Int($0)] : grey }
        let passes = frame.Interlace ? [(0, 8), (4, 8), (2, 4), (1, 2)] : [(0, 1)]
        var line = [GifPixelType](repeating: 0, count: size.width)
        return try Bitmap(size) { pixels throws(DecodingFailure) in
            for y in passes.flatMap({ stride(from: $0.0, to: size.height, by: $0.1) }) {
                guard DGifGetLine(gif, &line, frame.Width) == GIF_OK else { throw .malformed }
                for (x, index) in line.enumerated() {
                    let (colour, pixel) = (palette[Int(index)], pixels + (y * size.width + x) * 3)
                    (pixel[0], pixel[1], pixel[2]) = (colour.Red, colour.Green, colour.Blue)
                }
            }
        }
    }
}
