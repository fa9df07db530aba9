import CDecoders

/// A camera's raw file, through LibRaw.
enum RawFile {
    /// A preview with a shorter long side is only an icon.
    private static let smallestPreview: Int = 600
    /// LibRaw numbers the turns in its own way.
    private static let orientations: [Int32: Orientation] = [3: .upsideDown, 5: .turnLeft, 6: .turnRight]

    /// Nil if it is no such file.
    static func picture(in file: UnsafeBufferPointer<UInt8>, _ framing: Framing) throws(DecodingFailure) -> Picture? {
        guard let raw = raw_calls()?.pointee else { throw .needsLibraw }
        guard let reader = raw.libraw_init(0) else { throw .malformed }
        defer { raw.libraw_close(reader) }
        guard raw.libraw_open_buffer(reader, UnsafeMutableRawPointer(mutating: file.baseAddress), file.count) == 0
        else {
            return nil
        }
        var picture = try? preview(from: reader, with: raw, framing)
        if picture.map({ max($0.fullSize.width, $0.fullSize.height) < smallestPreview }) != false {
            picture = (try? developed(from: reader, with: raw, framing)) ?? picture
        }
        picture?.isRaw = true
        return picture
    }

    private static func preview(
        from reader: UnsafeMutablePointer<libraw_data_t>, with raw: RawCalls, _ framing: Framing
    )
        throws(DecodingFailure) -> Picture
    {
        guard raw.libraw_unpack_thumb(reader) == 0 else { throw .malformed }
        let orientation = orientations[raw_sizes(reader).flip] ?? .upright
        return try picture(of: raw.libraw_dcraw_make_mem_thumb(reader, nil), with: raw, shown: orientation, framing)
    }

    private static func developed(
        from reader: UnsafeMutablePointer<libraw_data_t>, with raw: RawCalls, _ framing: Framing
    )
        throws(DecodingFailure) -> Picture
    {
        let sizes = raw_sizes(reader)
        _ = try StoredPicture.checkedSize(sizes.raw_width, sizes.raw_height, limit: StoredPicture.mostPixels)
        // The quickest way, with the white balance that the camera chose.
        raw.libraw_set_demosaic(reader, 0)
        for colour: Int32 in 0..<4 { raw.libraw_set_user_mul(reader, colour, raw.libraw_get_cam_mul(reader, colour)) }
        guard raw.libraw_unpack(reader) == 0, raw.libraw_dcraw_process(reader) == 0 else { throw .malformed }
        return try picture(of: raw.libraw_dcraw_make_mem_image(reader, nil), with: raw, shown: .upright, framing)
    }

    private static func picture(
        of image: UnsafeMutablePointer<libraw_processed_image_t>?, with raw: RawCalls, shown orientation: Orientation,
        _ framing: Framing
    ) throws(DecodingFailure) -> Picture {
        guard let image, let start = raw_image_bytes(image) else { throw .malformed }
        defer { raw.libraw_dcraw_clear_mem(image) }
        let (size, count) = (Extent(Int(image.pointee.width), Int(image.pointee.height)), Int(image.pointee.data_size))
        var stored: StoredPicture
        if image.pointee.type == LIBRAW_IMAGE_JPEG {
            stored = try JPEGFile.open(UnsafeBufferPointer(start: start, count: count))
        } else if image.pointee.bits == 8, size.area > 0, count >= size.area * 3 {
            stored = StoredPicture(Bitmap(size, copying: start))
        } else if image.pointee.bits == 8, size.area > 0, count >= size.area {
            stored = StoredPicture(Bitmap(size) { for index in 0..<size.area * 3 { $0[index] = start[index / 3] } })
        } else {
            throw .malformed
        }
        stored.orientation = orientation
        return try stored.picture(framing)
    }
}
