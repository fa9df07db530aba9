import CDecoders
import PairSafeBase

/// Calls the picture libraries on bytes that may be hostile. Only the confined process does this.
package enum Decoders {
    /// A JPEG is shrunk while it is decoded, so it may be larger than the rest.
    package static let mostJPEGPixels: Int = 250_000_000
    package static let mostPixels: Int = 100_000_000

    package static func decode(_ file: UnsafeRawBufferPointer, within box: Extent) throws(DecodingFailure) -> Picture {
        guard case .picture(let format) = ContentKind(of: file) else { throw .malformed }
        let file = file.assumingMemoryBound(to: UInt8.self)
        return switch format {
        case .jpeg: try jpeg(file, within: box)
        case .png: try png(file, within: box)
        case .webp: try webp(file, within: box)
        case .gif: finished(try gif(file), .upright, within: box)
        case .heif: try heif(file, within: box)
        }
    }

    static func finished(_ bitmap: Bitmap, _ orientation: Orientation, within box: Extent) -> Picture {
        Picture(
            bitmap: bitmap.shrunk(to: orientation.applied(to: box)).turned(orientation),
            fullSize: orientation.applied(to: bitmap.size))
    }

    /// Refuses a decompression bomb by its header, before any memory goes to it.
    static func checkedSize<Side: BinaryInteger>(
        _ width: Side, _ height: Side, limit: Int = mostPixels
    ) throws(DecodingFailure) -> Extent {
        guard width > 0, height > 0 else { throw .malformed }
        guard Int(width) <= limit / Int(height) else { throw .tooManyPixels }
        return Extent(Int(width), Int(height))
    }

    /// Reads a whole JPEG file, or EXIF data with its "Exif" mark.
    static func orientation(in data: UnsafeBufferPointer<UInt8>) -> Orientation {
        guard let exif = exif_data_new_from_data(data.baseAddress, UInt32(clamping: data.count)) else {
            return .upright
        }
        defer { exif_data_unref(exif) }
        guard let entry = exif_content_get_entry(exif.pointee.ifd.0, EXIF_TAG_ORIENTATION)?.pointee,
            entry.format == EXIF_FORMAT_SHORT, entry.size >= 2
        else { return .upright }
        return Orientation(rawValue: Int(exif_get_short(entry.data, exif_data_get_byte_order(exif)))) ?? .upright
    }

    static func orientation(inChunk chunk: UnsafeRawBufferPointer) -> Orientation {
        marked(chunk).withUnsafeBufferPointer(orientation(in:))
    }

    /// PNG and WebP should hold EXIF data without its mark, but not every writer leaves it out.
    static func marked(_ chunk: UnsafeRawBufferPointer) -> [UInt8] {
        let mark = Array("Exif\0\0".utf8)
        return (chunk.starts(with: mark) ? [] : mark) + chunk
    }
}
