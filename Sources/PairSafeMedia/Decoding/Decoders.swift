import CUTF8Proc

/// Chooses the library for a picture, whose bytes may be hostile. Only the confined process does this.
enum Decoders {
    static func decode(_ bytes: UnsafeRawBufferPointer, _ framing: Framing) throws(DecodingFailure) -> Picture {
        let file = bytes.assumingMemoryBound(to: UInt8.self)
        var picture: Picture
        switch ContentKind(of: bytes) {
        case .picture(.png): return try PNGFile.open(file).picture(framing)
        case .picture(.webp): return try WebPFile.open(file).picture(framing)
        case .picture(.gif): return try StoredPicture(GIFFile.firstFrame(of: file)).picture(framing)
        case .picture(.jpeg): picture = try JPEGFile.open(file).picture(framing)
        case .picture(.heif): picture = try HEIFFile.picture(in: file, framing)
        case .picture(.raw):
            guard let picture = try RawFile.picture(in: file, framing) else { throw .unknownToLibraw }
            return picture
        // Most raw files start like any TIFF.
        case .picture(.tiff):
            if let raw = try? RawFile.picture(in: file, framing) { return raw }
            return try VipsPicture.picture(in: file, framing)
        default: return try VipsPicture.picture(in: file, framing)
        }
        picture.motionStart = startOfMotion(in: bytes)
        return picture
    }

    /// Nil for a format whose EXIF data only ExifTool finds.
    static func exif(in bytes: UnsafeRawBufferPointer) throws(DecodingFailure) -> EXIFData? {
        let file = bytes.assumingMemoryBound(to: UInt8.self)
        return switch ContentKind(of: bytes) {
        case .picture(.jpeg): EXIFData(file)
        case .picture(.png): PNGFile.exif(in: file)
        case .picture(.webp): WebPFile.exif(in: file)
        case .picture(.heif): try HEIFFile.exif(in: file)
        default: nil
        }
    }

    /// Android phones put a whole MP4 file after the picture. Each maker points to it in another way, so it is found by
    /// its own start: a short box named "ftyp".
    static func startOfMotion(in file: UnsafeRawBufferPointer) -> Int? {
        var next = 16
        while let place = file.offset(of: "ftyp", from: next) {
            let length = UInt32(bigEndian: file.loadUnaligned(fromByteOffset: place - 4, as: UInt32.self))
            if (16...64).contains(length), file.offset(of: "moov", from: place) != nil { return place - 4 }
            next = place + 4
        }
        return nil
    }
}

extension UnsafeRawBufferPointer {
    func offset(of mark: StaticString, from start: Int = 0) -> Int? {
        guard let baseAddress, start < count else { return nil }
        return memmem(baseAddress + start, count - start, mark.utf8Start, mark.utf8CodeUnitCount)
            .map { UnsafeRawPointer($0) - baseAddress }
    }
}
