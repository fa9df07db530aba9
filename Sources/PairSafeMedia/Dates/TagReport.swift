import PairSafe

/// ExifTool's answer about one file: its version, then lines of a group, a tag and a value. A hostile file may have
/// written all of it.
package struct TagReport {
    /// The first that a file has counts. A nil group stands for any.
    private static let dateTags: [(group: String?, name: String, source: DateSource)] = [
        ("EXIF", "DateTimeOriginal", .exif), ("QuickTime", "CreationDate", .metadata),
        // Matroska's field has this name too, but keeps universal time.
        ("Matroska", "DateTimeOriginal", .video), (nil, "DateTimeOriginal", .metadata),
        ("PNG", "ExifDateTimeOriginal", .metadata), (nil, "DateTimeCreated", .metadata),
        (nil, "DateCreated", .metadata),
        (nil, "ContentCreateDate", .metadata),
        ("EXIF", "CreateDate", .digitised), ("XMP", "CreateDate", .digitised), (nil, "DateTimeDigitized", .digitised),
        (nil, "DigitalCreationDateTime", .digitised), ("PNG", "CreationTime", .digitised),
        ("QuickTime", "CreateDate", .video), (nil, "MediaCreateDate", .video), ("ASF", "CreationDate", .video),
        ("XMP", "CreationDate", .digitised), ("MakerNotes", "CreateDate", .digitised), (nil, "GPSDateTime", .gps),
        ("EXIF", "ModifyDate", .edited), ("XMP", "ModifyDate", .edited),
    ]
    static let wantedTags: [String] = Set(dateTags.map(\.name)).sorted() + ["Duration", "GPSLatitude"]
    /// What a video's header says if its clock was never set.
    private static let unsetYears: [Int] = [1601, 1904, 1970]

    package private(set) var facts: MediaFacts = MediaFacts()
    /// True if ExifTool could make nothing of the file.
    package let hasFailed: Bool

    package init(_ text: String) {
        let lines = text.split(separator: "\n")
        let tags = lines.dropFirst().map { $0.split(separator: "\t") }.filter { $0.count == 3 }
        func values(of name: String, in group: String? = nil) -> [Substring] {
            tags.filter { $0[1] == name && (group == nil || $0[0] == group ?? "") }.map { $0[2] }
        }
        let version = lines.first.flatMap { Double($0) }.flatMap { UInt16(exactly: ($0 * 100).rounded()) } ?? 0
        facts.reader = UInt32(MediaFacts.edition) << 16 | UInt32(version)
        facts.stated =
            Self.dateTags.lazy.flatMap { group, name, source in
                values(of: name, in: group).compactMap { Self.date(in: $0, from: source) }.map { ($0, source) }
            }.first
        facts.milliseconds =
            values(of: "Duration").lazy.compactMap { Double($0) }
            .compactMap { UInt32(exactly: ($0 * 1_000).rounded()) }.first { $0 > 0 } ?? 0
        facts.hasPlace = values(of: "GPSLatitude").contains { Double($0).map { $0 != 0 } == true }
        hasFailed = facts.stated == nil && !values(of: "Error").isEmpty
    }

    /// "2024:06:01 14:05:59.12+02:00", or less of it. The zone is left out, since the clock on the wall is wanted.
    private static func date(in text: Substring, from source: DateSource) -> DateTaken? {
        let numbers = text.prefix(10) + text.dropFirst(10).prefix { !"+-Z.".contains($0) }
        let parts = numbers.split { !$0.isNumber }.prefix(6).compactMap { Int($0) }
        guard let year = parts.first, source != .video || !unsetYears.contains(year) else { return nil }
        return DateTaken(parts: parts) ?? DateTaken(parts: Array(parts.prefix(3)))
    }
}
