/// What an item is, going by the ending of its name. Looking inside would be a read, and slow.
package enum ItemType: String, CaseIterable {
    case picture, video, sound, document, text, other

    private static let byEnding: [Substring: ItemType] = Dictionary(
        uniqueKeysWithValues: allCases.flatMap { type in type.endings.split(separator: " ").map { ($0, type) } })

    init(ofName name: [UInt8]) { self = Self.byEnding[Self.ending(of: name)[...]] ?? .other }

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
        case .picture: "jpg jpeg jpe png gif webp heic heif avif tif tiff bmp svg dng cr2 cr3 nef arw raf orf rw2"
        case .video: "mp4 m4v mov mkv webm avi mpg mpeg mts m2ts wmv flv 3gp ogv"
        case .sound: "mp3 m4a m4b aac flac wav ogg oga opus aif aiff wma amr caf"
        case .document: "pdf doc docx odt rtf xls xlsx ods ppt pptx odp epub pages"
        case .text: "txt md csv tsv json xml html htm log eml vcf ics"
        case .other: ""
        }
    }
}
