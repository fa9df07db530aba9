import PairSafe

/// What the tables of an iCloud Photos export say: "Photo Details.csv" about the files beside it, and each table in
/// "Albums" about files in any of the export's parts.
package struct AppleExport {
    package static let largestTable: Int = 16 << 20
    private static let months: [String] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ]

    /// By the whole path. Strings compare alike however their accents are composed.
    private var details: [String: ImportPlan.Notes] = [:]
    /// By file name.
    private var filings: [String: [(part: String, album: [UInt8])]] = [:]
    private var used: Set<String> = []

    package init() {}

    var unmatched: Int { details.keys.count { !used.contains($0) } }

    static func mayBeTable(_ name: [UInt8]) -> Bool {
        let parts = readable(name).split(separator: "/")
        return ItemType.ending(of: name) == "csv"
            && (parts.last?.hasPrefix("Photo Details") == true
                || ["Albums", "Memories"].contains(parts.dropLast().last))
    }

    /// Returns false if it is some other table. An album counts only once an export has shown itself by its details.
    package mutating func take(_ rows: [[String]], named name: [UInt8]) -> Bool {
        guard let heading = rows.first?.map({ $0.lowercased() }),
            ["imgname", "imagename", "images"].contains(heading.first)
        else {
            return false
        }
        let parts = readable(name).split(separator: "/")
        let (folder, title) = (parts.dropLast(), String(parts.last?.dropLast(".csv".count) ?? ""))
        guard
            !details.isEmpty || !["Albums", "Memories"].contains(folder.last)
                || parts.contains(where: { $0.hasPrefix("iCloud") })
        else { return false }
        for row in rows.dropFirst() {
            guard let file = row.first, !file.isEmpty else { continue }
            func field(_ column: String) -> String? { zip(heading, row).first { $0.0 == column }?.1.lowercased() }
            if folder.last == "Albums" {
                guard let album = title == "Favorites" ? Favourites.album : albumName(title) else { continue }
                filings[file, default: []].append((folder.dropLast().joined(separator: "/"), album))
            } else if folder.last != "Memories" {
                var notes = ImportPlan.Notes()
                notes.date = field("originalcreationdate").flatMap(Self.date)
                notes.albums = field("favorite") == "yes" ? [Favourites.album] : []
                notes.isDiscarded = field("deleted") == "yes"
                details[(folder + [file[...]]).joined(separator: "/")] = notes
            }
        }
        return true
    }

    /// An album names its files without their folders. If several parts have such a file, its own part's is meant.
    package mutating func notes(for name: [UInt8], hasNamesakes: Bool) -> ImportPlan.Notes {
        guard !details.isEmpty || !filings.isEmpty else { return ImportPlan.Notes() }
        let (path, parts) = (readable(name), readable(name).split(separator: "/"))
        used.insert(path)
        var notes = details[path] ?? ImportPlan.Notes()
        guard details[path] != nil || parts.dropLast().last == "Photos" else { return notes }
        let part = parts.dropLast(2).joined(separator: "/")
        notes.albums += (filings[String(parts.last ?? "")] ?? []).filter { !hasNamesakes || $0.part == part }.map(
            \.album)
        return notes
    }

    /// "sunday july 14,2019 12:20 pm gmt".
    package static func date(_ text: String) -> DateTaken? {
        let words = text.split { !$0.isLetter && !$0.isNumber }
        let numbers = words.compactMap { UInt16($0) }.map(Int.init)
        guard let month = months.firstIndex(where: { month in words.contains { $0.hasPrefix(month) } }),
            numbers.count >= 4
        else {
            return nil
        }
        let hour = words.contains("pm") ? numbers[2] % 12 + 12 : words.contains("am") ? numbers[2] % 12 : numbers[2]
        return DateTaken(parts: [numbers[1], month + 1, numbers[0], hour] + numbers.dropFirst(3).prefix(2))
            .flatMap { DateTaken(secondsSince1970: $0.seconds) }
    }
}
