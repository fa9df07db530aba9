import CDecoders
import PairSafe

/// The little that is needed of EXIF data for every photo, through libexif.
struct EXIFData {
    private(set) var orientation: Orientation = .upright
    private(set) var taken: DateTaken?
    private(set) var hasPlace: Bool = false
    /// A JPEG of about 160 by 120 pixels, or nothing.
    private(set) var thumbnail: [UInt8] = []

    /// Takes the start of a JPEG file, or EXIF data with its "Exif" mark.
    init(_ data: UnsafeBufferPointer<UInt8>) {
        guard let exif = exif_data_new_from_data(data.baseAddress, UInt32(clamping: data.count)) else { return }
        defer { exif_data_unref(exif) }
        if let entry = exif_content_get_entry(exif.pointee.ifd.0, EXIF_TAG_ORIENTATION)?.pointee,
            entry.format == EXIF_FORMAT_SHORT, entry.size >= 2
        {
            orientation =
                Orientation(rawValue: Int(exif_get_short(entry.data, exif_data_get_byte_order(exif)))) ?? .upright
        }
        if let entry = exif_content_get_entry(exif.pointee.ifd.2, EXIF_TAG_DATE_TIME_ORIGINAL)?.pointee {
            // The field reads "2024:06:01 14:05:59".
            let text = UnsafeBufferPointer(start: entry.data, count: min(Int(entry.size), 19))
            taken = DateTaken(digits: text.filter { (0x30...0x39).contains($0) })
        }
        let latitude = ExifTag(UInt32(EXIF_TAG_GPS_LATITUDE))
        hasPlace = exif_content_get_entry(exif.pointee.ifd.3, latitude) != nil
        thumbnail = Array(UnsafeBufferPointer(start: exif.pointee.data, count: Int(exif.pointee.size)))
    }

    /// Other formats should hold EXIF data without its mark, but not every writer leaves it out.
    init(chunk: some Collection<UInt8>) {
        let mark = Array("Exif\0\0".utf8)
        self = ((chunk.starts(with: mark) ? [] : mark) + chunk).withUnsafeBufferPointer(EXIFData.init)
    }
}
