import CDecoders

/// TIFF, BMP, JPEG XL and whatever else libvips knows.
enum VipsPicture {
    static func picture(in bytes: UnsafeBufferPointer<UInt8>, _ framing: Framing) throws(DecodingFailure) -> Picture {
        guard vips_file_load_library() else { throw .needsLibvips }
        var file = VipsFile()
        switch Int(vips_file_open(bytes.baseAddress, bytes.count, Int32(clamping: framing.page - 1), &file)) {
        case VIPS_FILE_OPEN: break
        case VIPS_FILE_UNKNOWN: throw .unknownToLibvips
        default: throw .malformed
        }
        defer { vips_file_close(&file) }
        if file.has_inner_pictures, raw_calls() == nil { throw .needsLibraw }
        let stored = StoredPicture(
            size: try StoredPicture.checkedSize(file.width, file.height, limit: StoredPicture.mostPixels),
            orientation: Orientation(rawValue: Int(file.orientation)) ?? .upright,
            colours: ColourSpace(profile: file.profile, count: file.profile_size)
        ) { [file] region, size throws(DecodingFailure) in (try read(region, of: file, as: size), false) }
        var picture = try stored.picture(framing)
        picture.pageCount = max(1, Int(file.page_count))
        return picture
    }

    private static func read(_ region: Region, of file: VipsFile, as size: Extent) throws(DecodingFailure) -> Bitmap {
        let numbers = [region.left, region.top, region.size.width, region.size.height, size.width, size.height].map(
            Int32.init)
        var file = file
        return try Bitmap(size) { pixels throws(DecodingFailure) in
            guard vips_file_read(&file, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], pixels)
            else { throw .malformed }
        }
    }
}
