/// What an item is, going by the ending of its name. Looking inside would be a read, and slow.
package enum ItemType: String, CaseIterable {
    case picture, video, sound, document, text, other

    private static let rawEndings: [String] = [
        "dng", "cr2", "cr3", "crw", "nef", "nrw", "arw", "sr2", "srf", "raf", "orf", "rw2", "rwl", "pef", "srw", "3fr",
        "iiq",
        "x3f", "mrw", "erf", "kdc", "dcr", "gpr", "raw",
    ]
    private static let byEnding: [Substring: ItemType] = Dictionary(
        uniqueKeysWithValues: allCases.flatMap { type in type.endings.split(separator: " ").map { ($0, type) } })

    package init(ofName name: [UInt8]) { self = Self.byEnding[Self.ending(of: name)[...]] ?? .other }

    static func isRaw(_ name: [UInt8]) -> Bool { rawEndings.contains(ending(of: name)) }

    /// `word` is a type, in the singular or plural, or else an ending such as `jpg`. It is in lower case.
    static func names(_ name: [UInt8], word: String) -> Bool {
        let singular = word.hasSuffix("s") ? String(word.dropLast()) : word
        let type: ItemType? = singular == "photo" ? .picture : ItemType(rawValue: singular)
        return type.map { $0 == ItemType(ofName: name) } ?? (ending(of: name) == word)
    }

    /// In lower case, and empty if there is none.
    static func ending(of name: [UInt8]) -> String {
        let base = ItemTree.baseName(of: name)
        guard let dot = base.dropFirst().lastIndex(of: .dot) else { return "" }
        // A namesake is called "a.jpg (2)".
        return String(decoding: base[(dot + 1)...].prefix { $0 != UInt8(ascii: " ") }, as: UTF8.self).lowercased()
    }

    private var endings: String {
        switch self {
        case .picture:
            "jpg jpeg jpe jfif mpo png apng gif webp heic heif hif avif jxl jp2 j2k tif tiff bmp svg psd exr "
                + Self.rawEndings.joined(separator: " ")
        case .video:
            "mp4 m4v mov qt mkv webm avi mpg mpeg mpe mod tod vob mts m2ts m2t wmv asf flv 3gp 3g2 ogv mxf dv insv mp"
        case .sound: "mp3 m4a m4b aac flac wav ogg oga opus aif aiff aifc wma amr caf mka"
        case .document:
            "pdf doc docx docm dotx odt ott rtf xls xlsx xlsm ods ppt pptx ppsx odp odg epub pages numbers djvu xps"
        case .text: "txt text md markdown rst csv tsv json yaml yml toml xml xmp html htm log eml vcf ics"
        case .other: ""
        }
    }
}
