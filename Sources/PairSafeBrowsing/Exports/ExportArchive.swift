import PairSafe
import PairSafeMedia

/// One zip or tar file that a photo service has made. Calls block.
final class ExportArchive {
    private static let endings: [String] = [".zip", ".tgz", ".tar.gz", ".tar"]
    /// A tar has no table of contents, so looking further would mean unpacking it.
    private static let glanceAtTar: Int = 4

    private let path: [UInt8]
    private let decoder: ConfinedDecoder
    /// A file may be read twice, first to compare it and then to add it, and neither reading may go back to the start.
    private var cursors: [ArchiveCursor] = []

    init(path: [UInt8], decoder: ConfinedDecoder) { (self.path, self.decoder) = (path, decoder) }

    static func hasEnding(_ name: [UInt8]) -> Bool {
        let end = String(decoding: name.suffix(8), as: UTF8.self).lowercased()
        return endings.contains(where: end.hasSuffix)
    }

    static func hasNameOfExport(_ name: [UInt8]) -> Bool {
        let base = readable(Array(ItemTree.baseName(of: name))).lowercased()
        return hasEnding(name) && ["takeout", "icloud photos", "icloud shared albums"].contains(where: base.hasPrefix)
    }

    /// Any other archive is a person's own file, and comes in as that.
    var isExport: Bool {
        if Self.hasNameOfExport(path) { return true }
        guard let cursor = try? makeCursor() else { return false }
        let limit = ItemType.ending(of: path) == "zip" ? Int.max : Self.glanceAtTar
        while cursor.position < limit, let entry = try? cursor.next() {
            if Self.showsExport(entry.path) { return true }
        }
        return false
    }

    func makeCursor() throws -> ArchiveCursor {
        try ArchiveCursor(path: path, decoder: decoder, entering: Self.hasNameOfExport)
    }

    func open(_ wanted: ArchiveCursor.Entry) throws -> ImportPlan.Member.Reader {
        let cursor =
            try cursors.filter { $0.position <= wanted.number }.max { $0.position < $1.position } ?? makeCursor()
        cursors = cursors.filter { $0 !== cursor }.suffix(1) + [cursor]
        func watching<Value>(_ work: () throws -> Value) throws -> Value {
            do { return try work() } catch {
                cursors.removeAll { $0 === cursor }
                throw error
            }
        }
        try watching {
            var entry: ArchiveCursor.Entry?
            repeat { entry = try cursor.next() } while entry.map { $0.number < wanted.number } == true
            guard entry == wanted else {
                throw PairSafeError(.failed, "changed", "the archive changed while it was being read")
            }
        }
        return { buffer in try watching { try cursor.read(into: buffer) } }
    }

    func close() { cursors = [] }

    private static func showsExport(_ member: [UInt8]) -> Bool {
        let parts = readable(member).split(separator: "/")
        return parts.dropLast().contains { $0 == "Takeout" || $0.hasPrefix("iCloud Photos") }
            || parts.last?.hasPrefix("Photo Details") == true
            || parts.last?.hasSuffix(".supplemental-metadata.json") == true
    }
}
