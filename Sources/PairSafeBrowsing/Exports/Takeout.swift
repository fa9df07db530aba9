import PairSafe
import PairSafeStore

/// What the JSON files of a Google Takeout say about the files beside them.
package struct Takeout {
    package static let largestSidecar: Int = 1 << 20
    /// Google files everything by year too, in folders that are named so and are no albums.
    private static let yearFolders: [String] = [
        "Photos from ", "Fotos von ", "Photos de ", "Fotos de ", "Fotos del ", "Foto dal ", "Foto's uit ",
        "Foton från ", "Zdjęcia z ",
    ]
    /// How the name of an album's own file starts, in the languages of accounts.
    private static let albumFiles: [String] = ["metada", "métadonnées", "metagegevens", "метаданные", "メタデータ", "元数据"]
    private static let otherFolders: Set<String> = ["Archive", "Trash", "Bin", "Failed videos", "Locked Folder"]
    private static let housekeeping: Set<String> = [
        "print-subscriptions.json", "shared_album_comments.json", "user-generated-memory-titles.json",
        "archive_browser.html",
    ]

    private var sidecars: SidecarNames<Int> = SidecarNames()
    private var notes: [ImportPlan.Notes] = []
    private var used: Set<Int> = []
    private var titles: [ArraySlice<UInt8>: String] = [:]
    private var describedFolders: Set<ArraySlice<UInt8>> = []

    package init() {}

    var unmatched: Int { notes.count - used.count }

    /// Nil unless the rows are those of a picture's sidecar.
    package static func notes(in rows: [[String]]) -> ImportPlan.Notes? {
        let fields = fields(in: rows)
        guard let time = fields["photoTakenTime.timestamp"] else { return nil }
        var notes = ImportPlan.Notes()
        notes.date = Int64(time).flatMap { $0 == 0 ? nil : DateTaken(secondsSince1970: $0) }
        notes.albums = fields["favorited"] == "true" ? [Favourites.album] : []
        notes.isDiscarded = fields["trashed"] == "true"
        return notes
    }

    static func isHousekeeping(_ name: [UInt8]) -> Bool {
        isInside(name) && housekeeping.contains(readable(Array(ItemTree.baseName(of: name))))
    }

    /// Takes a picture's sidecar, and returns false for any other file.
    package mutating func takeSidecar(_ rows: [[String]], named name: [UInt8]) -> Bool {
        guard let found = Self.notes(in: rows) else { return false }
        sidecars.add(notes.count, at: name)
        notes.append(found)
        describedFolders.insert(Self.folder(of: name))
        return true
    }

    /// Call after every `takeSidecar`: many other JSON files have a title too.
    package mutating func takeAlbum(_ rows: [[String]], named name: [UInt8]) -> Bool {
        let fields = Self.fields(in: rows)
        let file = readable(Array(ItemTree.baseName(of: name))).lowercased()
        guard Self.albumFiles.contains(where: file.hasPrefix), let title = fields["title"] ?? fields["albumData.title"],
            describedFolders.contains(Self.folder(of: name)) || Self.isInPhotos(name)
        else { return false }
        titles[Self.folder(of: name)] = title
        return true
    }

    package mutating func notes(for name: [UInt8]) -> ImportPlan.Notes {
        var found = ImportPlan.Notes()
        if let (number, isBorrowed) = sidecars.match(for: name) {
            used.insert(number)
            found = notes[number]
            if isBorrowed { found.isDiscarded = false }
        }
        let folder = Self.folder(of: name)
        let own = Self.isInPhotos(name) ? folder.split(separator: .slash).last.map { readable(Array($0)) } : nil
        if let title = titles[folder].flatMap({ $0.isEmpty ? nil : $0 }) ?? own, Self.isAlbum(title) {
            found.albums += [albumName(title)].compactMap { $0 }
        }
        return found
    }

    private static func fields(in rows: [[String]]) -> [String: String] {
        Dictionary(rows.filter { $0.count == 2 }.map { ($0[0], $0[1]) }) { first, _ in first }
    }

    private static func folder(of name: [UInt8]) -> ArraySlice<UInt8> {
        name[..<ItemTree.baseName(of: name).startIndex]
    }

    private static func isInside(_ name: [UInt8]) -> Bool {
        name.split(separator: .slash).contains { $0.elementsEqual("Takeout".utf8) }
    }

    /// As in "Google Photos/Rome/a.jpg", in any language that starts so.
    private static func isInPhotos(_ name: [UInt8]) -> Bool {
        let service = name.split(separator: .slash).dropLast(2).last.map { readable(Array($0)) } ?? ""
        return ["Photos", "Foto", "Fotos", "Foto's"].contains { service.isSpelledLike("Google " + $0) }
    }

    private static func isAlbum(_ title: String) -> Bool {
        let isYear = yearFolders.contains { title.hasPrefix($0) && Int(title.dropFirst($0.count)) != nil }
        return !isYear && !otherFolders.contains(title)
    }
}

/// The nearest name that an album can have.
func albumName(_ title: String) -> [UInt8]? {
    var text = String(title.map { $0 == "/" || $0 == "\0" ? "-" : $0 }.prefix(AlbumFilings.nameBytes))
    while text.utf8.count > AlbumFilings.nameBytes { text.removeLast() }
    return AlbumFilings.isName(Array(text.utf8)) ? Array(text.utf8) : nil
}
