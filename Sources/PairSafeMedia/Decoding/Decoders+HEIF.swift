import CDecoders

extension Decoders {
    static func heif(_ file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> Bitmap {
        var heif = HeifCalls()
        guard load_heif_calls(&heif) != 0 else { throw .needsLibheif }
        guard let context = heif.context_alloc() else { throw .malformed }
        defer { heif.context_free(context) }
        var handle: OpaquePointer?
        try check(heif.context_read_from_memory_without_copy(context, file.baseAddress, file.count, nil))
        try check(heif.context_get_primary_image_handle(context, &handle))
        defer { heif.image_handle_release(handle) }
        _ = try checkedSize(heif.image_handle_get_width(handle), heif.image_handle_get_height(handle))

        var image: OpaquePointer?
        try check(heif.decode_image(handle, &image, heif_colorspace_RGB, heif_chroma_interleaved_RGBA, nil))
        defer { heif.image_release(image) }
        let channel = heif_channel_interleaved
        let size = try checkedSize(heif.image_get_width(image, channel), heif.image_get_height(image, channel))
        var stride: Int32 = 0
        guard let rgba = heif.image_get_plane_readonly(image, channel, &stride) else { throw .malformed }
        return .flattening(rgba, size: size, stride: Int(stride))
    }

    private static func check(_ result: heif_error) throws(DecodingFailure) {
        // Newer versions keep each codec in a package of its own.
        if result.subcode == heif_suberror_Unsupported_codec { throw .needsLibheif }
        if result.code != heif_error_Ok { throw .malformed }
    }
}
