package enum PictureFormat: String, Sendable {
    case jpeg = "JPEG"
    case png = "PNG"
    case webp = "WebP"
    case gif = "GIF"
    case heif = "HEIC"
    case tiff = "TIFF"
    case raw = "RAW"
    case bmp = "BMP"
    case jpegXL = "JPEG XL"
    case jpeg2000 = "JPEG 2000"
    case photoshop = "PSD"
    case openEXR = "OpenEXR"
    case svg = "SVG"

    /// Each scalar stands for one byte. Some raw formats start like a TIFF or an MP4, and so come first.
    private static let marks: [(format: PictureFormat, offset: Int, text: String)] = [
        (.jpeg, 0, "\u{ff}\u{d8}\u{ff}"), (.png, 0, "\u{89}PNG"), (.gif, 0, "GIF87a"), (.gif, 0, "GIF89a"),
        (.raw, 4, "ftypcrx "), (.raw, 0, "II*\0\u{10}\0\0\0CR"), (.raw, 0, "FUJIFILMCCD-RAW"), (.raw, 0, "IIRO"),
        (.raw, 0, "IIRS"), (.raw, 0, "MMOR"), (.raw, 0, "IIU\0"), (.raw, 0, "\0MRM"), (.raw, 6, "HEAPCCDR"),
        (.tiff, 0, "II*\0"), (.tiff, 0, "MM\0*"), (.tiff, 0, "II+\0"), (.tiff, 0, "MM\0+"),
        (.jpegXL, 0, "\u{ff}\n"), (.jpegXL, 0, "\0\0\0\u{c}JXL "), (.jpeg2000, 0, "\0\0\0\u{c}jP  "),
        (.jpeg2000, 0, "\u{ff}O\u{ff}Q"), (.photoshop, 0, "8BPS"), (.openEXR, 0, "v/1\u{1}"),
    ]

    /// Nil for WebP and HEIF too, whose containers also hold video and sound.
    init?(of sample: UnsafeRawBufferPointer) {
        let mark = Self.marks.first {
            sample.dropFirst($0.offset).starts(with: $0.text.unicodeScalars) { $0 == $1.value }
        }
        // Two letters prove little, so the length of the second header must be small too.
        let isBMP = sample.starts(with: "BM".utf8) && sample.dropFirst(15).starts(with: [0, 0, 0])
        guard let format = mark?.format ?? (isBMP ? .bmp : nil) else { return nil }
        self = format
    }

    /// True if it takes libvips or LibRaw.
    package var isRare: Bool { ![.jpeg, .png, .webp, .gif, .heif].contains(self) }

    static func isSVG(_ text: UnsafeRawBufferPointer) -> Bool {
        text.first == UInt8(ascii: "<") && text.offset(of: "<svg") != nil && text.offset(of: "<html") == nil
    }
}
