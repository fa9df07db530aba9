import CDecoders

enum HEIFFile {
    /// 1.18.0. Earlier versions refuse a file in which anything refers to a tone map (`tmap`).
    private static let firstVersionForIOS18: UInt32 = 0x0112_0000

    static func picture(in file: UnsafeBufferPointer<UInt8>, _ framing: Framing) throws(DecodingFailure) -> Picture {
        try withPrimaryImage(of: file) { heif, handle throws(DecodingFailure) in
            let isAVIF = isAVIF(file)
            guard heif.have_decoder_for_format(isAVIF ? heif_compression_AV1 : heif_compression_HEVC) != 0 else {
                throw isAVIF ? .needsAVIFDecoder : .needsHEICDecoder
            }
            return try picture(of: handle, with: heif, isTurned: containerTurns(file), framing)
        }
    }

    static func exif(in file: UnsafeBufferPointer<UInt8>) throws(DecodingFailure) -> EXIFData {
        try withPrimaryImage(of: file) { heif, handle in EXIFData(chunk: exif(of: handle, with: heif)) }
    }

    private static func withPrimaryImage<Value>(
        of file: UnsafeBufferPointer<UInt8>, _ body: (HeifCalls, OpaquePointer?) throws(DecodingFailure) -> Value
    ) throws(DecodingFailure) -> Value {
        guard let heif = heif_calls()?.pointee else { throw .needsLibheif }
        guard let context = heif.context_alloc() else { throw .malformed }
        defer { heif.context_free(context) }
        var handle: OpaquePointer?
        let reading = heif.context_read_from_memory_without_copy(context, file.baseAddress, file.count, nil)
        if heif.get_version_number() < firstVersionForIOS18, isAboutReferences(reading),
            describes(file, with: "tmap") == true
        {
            throw .needsRecentLibheif
        }
        try check(reading)
        try check(heif.context_get_primary_image_handle(context, &handle))
        defer { heif.image_handle_release(handle) }
        return try body(heif, handle)
    }

    private static func picture(
        of handle: OpaquePointer?, with heif: HeifCalls, isTurned: Bool, _ framing: Framing
    ) throws(DecodingFailure) -> Picture {
        let hasAlpha = heif.image_handle_has_alpha_channel(handle) != 0
        let limit = hasAlpha ? StoredPicture.mostPixelsAtOnce : StoredPicture.mostPixels
        _ = try StoredPicture.checkedSize(
            heif.image_handle_get_width(handle), heif.image_handle_get_height(handle), limit: limit)
        var image: OpaquePointer?
        let chroma = hasAlpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB
        try check(heif.decode_image(handle, &image, heif_colorspace_RGB, chroma, nil))
        defer { heif.image_release(image) }
        let channel = heif_channel_interleaved
        let size = try StoredPicture.checkedSize(
            heif.image_get_width(image, channel), heif.image_get_height(image, channel), limit: limit)
        var stride: Int32 = 0
        guard let start = heif.image_get_plane_readonly(image, channel, &stride) else { throw .malformed }
        let plane = PixelPlane(start: start, size: size, stride: Int(stride))
        var stored =
            hasAlpha
            ? StoredPicture(.flattening(start, size: size, stride: Int(stride)))
            : StoredPicture(size: size) { (plane.part($0).shrunk(to: $1), false) }
        // libheif applies the container's turns. Phones repeat those in EXIF, and following both would turn twice.
        if !isTurned { stored.orientation = EXIFData(chunk: exif(of: handle, with: heif)).orientation }
        stored.colours = colours(of: handle, with: heif)
        return try stored.picture(framing)
    }

    private static func colours(of handle: OpaquePointer?, with heif: HeifCalls) -> ColourSpace {
        var codes: UnsafeMutablePointer<heif_color_profile_nclx>?
        _ = heif.image_handle_get_nclx_color_profile(handle, &codes)
        defer { if let codes { heif.nclx_color_profile_free(codes) } }
        let transfer = Int(codes?.pointee.transfer_characteristics.rawValue ?? 0)
        var profile = [UInt8](repeating: 0, count: heif.image_handle_get_raw_color_profile_size(handle))
        if HighRange(rawValue: transfer) == nil, !profile.isEmpty,
            heif.image_handle_get_raw_color_profile(handle, &profile).code == heif_error_Ok
        {
            return .profile(profile)
        }
        return .coded(primaries: Int(codes?.pointee.color_primaries.rawValue ?? 0), transfer: transfer)
    }

    /// libheif before 1.16 does not say.
    private static func containerTurns(_ file: UnsafeBufferPointer<UInt8>) -> Bool {
        describes(file, with: "irot") != false || describes(file, with: "imir") != false
    }

    /// Looks for the name of a property, or of a kind of item, in the box that would hold it. Nil without that box.
    private static func describes(_ file: UnsafeBufferPointer<UInt8>, with name: String) -> Bool? {
        var rest = file[...]
        while rest.count >= 8 {
            let box = rest.prefix(max(8, rest.prefix(4).reduce(0) { $0 << 8 | Int($1) }))
            if box.dropFirst(4).starts(with: "meta".utf8) {
                return box.indices.contains { box[$0...].starts(with: name.utf8) }
            }
            rest = rest.dropFirst(box.count)
        }
        return nil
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

    /// By the brands in its first box.
    private static func isAVIF(_ file: UnsafeBufferPointer<UInt8>) -> Bool {
        let brands = file.prefix(min(256, file.prefix(4).reduce(0) { $0 << 8 | Int($1) }))
        return stride(from: 8, to: brands.count, by: 4).contains { brands[$0...].starts(with: "avi".utf8) }
    }

    private static func isAboutReferences(_ result: heif_error) -> Bool {
        result.code == heif_error_Invalid_input
            && [heif_suberror_Unspecified, heif_suberror_Nonexisting_item_referenced].contains(result.subcode)
    }

    private static func check(_ result: heif_error) throws(DecodingFailure) {
        // Debian 12's header has no name for it: heif_suberror_No_matching_decoder_installed.
        let noMatchingDecoder: UInt32 = 6003
        if result.code == heif_error_Unsupported_feature || result.subcode.rawValue == noMatchingDecoder {
            throw .unsupportedByLibheif
        }
        if result.subcode == heif_suberror_Security_limit_exceeded { throw .overLibheifLimit }
        if result.code != heif_error_Ok { throw .malformed }
    }
}
