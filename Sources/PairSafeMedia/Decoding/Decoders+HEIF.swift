import CDecoders

extension Decoders {
    static func heif(_ file: UnsafeBufferPointer<UInt8>, within box: Extent) throws(DecodingFailure) -> Picture {
        try withPrimaryImage(of: file) { heif, handle throws(DecodingFailure) in
            try picture(of: handle, with: heif, isTurned: containerTurns(file), within: box)
        }
    }

    static func exif(inHEIF file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> [UInt8] {
        try withPrimaryImage(of: file) { heif, handle in exif(of: handle, with: heif) }
    }

    private static func withPrimaryImage<Value>(
        of file: UnsafeBufferPointer<UInt8>, _ body: (HeifCalls, OpaquePointer?) throws(DecodingFailure) -> Value
    ) throws(DecodingFailure) -> Value {
        var heif = HeifCalls()
        guard load_heif_calls(&heif) != 0 else { throw .needsLibheif }
        guard let context = heif.context_alloc() else { throw .malformed }
        defer { heif.context_free(context) }
        var handle: OpaquePointer?
        try check(heif.context_read_from_memory_without_copy(context, file.baseAddress, file.count, nil))
        try check(heif.context_get_primary_image_handle(context, &handle))
        defer { heif.image_handle_release(handle) }
        return try body(heif, handle)
    }

    private static func picture(
        of handle: OpaquePointer?, with heif: HeifCalls, isTurned: Bool, within box: Extent
    ) throws(DecodingFailure) -> Picture {
        _ = try checkedSize(heif.image_handle_get_width(handle), heif.image_handle_get_height(handle))

        var image: OpaquePointer?
        try check(heif.decode_image(handle, &image, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, nil))
        defer { heif.image_release(image) }
        let channel = heif_channel_interleaved
        let size = try checkedSize(heif.image_get_width(image, channel), heif.image_get_height(image, channel))
        var stride: Int32 = 0
        guard let rgba = heif.image_get_plane_readonly(image, channel, &stride) else { throw .malformed }
        // libheif applies the container's turns. Phones repeat those in EXIF, and following both would turn twice.
        let orientation = isTurned ? .upright : exif(of: handle, with: heif).withUnsafeBytes(orientation(inChunk:))
        return finished(.flattening(rgba, size: size, stride: Int(stride)), orientation, within: box)
    }

    /// libheif before 1.16 does not say, so the two properties' names are looked for in the box that would hold them.
    private static func containerTurns(_ file: UnsafeBufferPointer<UInt8>) -> Bool {
        var rest = file[...]
        while rest.count >= 8 {
            let box = rest.prefix(max(8, rest.prefix(4).reduce(0) { $0 << 8 | Int($1) }))
            if box.dropFirst(4).starts(with: "meta".utf8) {
                return box.indices.contains {
                    box[$0...].starts(with: "irot".utf8) || box[$0...].starts(with: "imir".utf8)
                }
            }
            rest = rest.dropFirst(box.count)
        }
        return true
    }

    private static func exif(of handle: OpaquePointer?, with heif: HeifCalls) -> [UInt8] {
        var block: heif_item_id = 0
        guard heif.image_handle_get_list_of_metadata_block_IDs(handle, "Exif", &block, 1) == 1 else { return [] }
        var exif = [UInt8](repeating: 0, count: heif.image_handle_get_metadata_size(handle, block))
        guard heif.image_handle_get_metadata(handle, block, &exif).code == heif_error_Ok else { return [] }
        // The first four bytes say how many more come before the data.
        let offset = 4 + exif.prefix(4).reduce(0) { $0 << 8 | Int($1) }
        return Array(exif.dropFirst(offset))
    }

    private static func check(_ result: heif_error) throws(DecodingFailure) {
        // Newer versions keep each codec in a package of its own.
        if result.subcode == heif_suberror_Unsupported_codec { throw .needsLibheif }
        if result.code != heif_error_Ok { throw .malformed }
    }
}
