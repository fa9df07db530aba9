import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Lets `import` read what Google Takeout and iCloud export, zipped or not.
package struct ExportGuide: ImportGuide {
    /// An import of many gigabytes takes as long as it takes, and the person can cancel it.
    private let unpacker: ConfinedDecoder = ConfinedDecoder(seconds: 30 * 86_400)
    private let parser: ConfinedDecoder = ConfinedDecoder()

    package init() {}

    package func cancel() { for decoder in [unpacker, parser] { decoder.cancel() } }

    package func plan(for files: [ImportPlan.Found]) throws -> ImportPlan {
        var survey = ExportSurvey(tables: SidecarTable(decoder: parser))
        for (index, file) in files.enumerated() {
            if ExportArchive.hasEnding(file.name), case let archive = ExportArchive(path: file.path, decoder: unpacker),
                archive.isExport
            {
                try survey.take(archive, file, at: index)
            } else {
                try survey.take(ImportPlan.Entry(found: index, member: nil, name: file.name), size: file.size) {
                    buffer in
                    try Folder.current.openForReading(file.path, followingLink: true).read(into: buffer, at: 0)
                }
            }
        }
        return survey.finish()
    }
}

/// Sorts what an import has found into sidecars and the files that they describe.
private struct ExportSurvey {
    /// Only the archive that is being read keeps its children.
    private final class OpenArchive {
        var archive: ExportArchive? { willSet { if newValue !== archive { archive?.close() } } }
    }

    let tables: SidecarTable
    private var plan: ImportPlan = ImportPlan()
    private var takeout: Takeout = Takeout()
    private var apple: AppleExport = AppleExport()
    /// Files that may prove to describe an album, by their place in the plan.
    private var undecided: [Int: (form: SidecarTable.Form, rows: [[String]])] = [:]
    private let open: OpenArchive = OpenArchive()

    init(tables: SidecarTable) { self.tables = tables }

    /// A file that cannot be read as a sidecar is imported, which reports any fault of its own.
    mutating func take(_ entry: ImportPlan.Entry, size: Int, read: (UnsafeMutableRawBufferPointer) throws -> Int) throws
    {
        if Takeout.isHousekeeping(entry.name) {
            plan.sidecars += 1
            return
        }
        if let form = Self.form(of: entry.name, size: size), let file = try? ContentInMemory(capacity: size, fill: read)
        {
            let rows: [[String]]
            do { rows = try tables.rows(of: file, as: form) } catch let error as PairSafeError
                where error.kind == .failed
            { rows = [] }
            if form == .json ? takeout.takeSidecar(rows, named: entry.name) : apple.take(rows, named: entry.name) {
                plan.sidecars += 1
                return
            }
            undecided[plan.entries.count] = (
                form, form == .csv ? rows : rows.filter { $0.first?.hasSuffix("title") == true }
            )
        }
        plan.entries.append(entry)
    }

    /// Of a damaged archive, what comes before the damage is kept. One that is past a limit is refused whole.
    mutating func take(_ archive: ExportArchive, _ file: ImportPlan.Found, at index: Int) throws {
        let before = self
        do {
            let cursor = try archive.makeCursor()
            while let entry = try cursor.next() {
                if let fault = entry.fault {
                    plan.skipped.append((file.path + [.slash] + entry.path, fault))
                } else {
                    try take(entry, at: cursor, of: archive, file, at: index)
                }
            }
        } catch let error as PairSafeError where error.kind == .failed {
            if error.cause == .limit { self = before }
            plan.skipped.append((file.path, error.message))
        }
    }

    private mutating func take(
        _ entry: ArchiveCursor.Entry, at cursor: ArchiveCursor, of archive: ExportArchive, _ file: ImportPlan.Found,
        at index: Int
    ) throws {
        let inner = entry.path.drop { $0 == .slash }
        let name = Array(
            file.name[..<ItemTree.baseName(of: file.name).startIndex]
                + inner.dropFirst(inner.starts(with: "./".utf8) ? 2 : 0))
        let start = try ContentInMemory(
            capacity: Self.form(of: name, size: entry.size ?? 0) == nil ? 0 : entry.size ?? AppleExport.largestTable
        ) {
            buffer in
            var filled = 0
            while filled < buffer.count, case let count = try cursor.read(into: .init(rebasing: buffer[filled...])),
                count > 0
            { filled += count }
            return filled
        }
        let size = try entry.size ?? start.size + cursor.drain()
        let member = ImportPlan.Member(number: entry.number, path: entry.path, size: size, modified: entry.modified) {
            [open] in
            open.archive = archive
            return try archive.open(entry)
        }
        try take(ImportPlan.Entry(found: index, member: member, name: name), size: size) { start.read(into: $0, at: 0) }
    }

    mutating func finish() -> ImportPlan {
        var entries: [ImportPlan.Entry] = []
        for (index, entry) in plan.entries.enumerated() {
            if let (form, rows) = undecided[index],
                form == .json ? takeout.takeAlbum(rows, named: entry.name) : apple.take(rows, named: entry.name)
            {
                plan.sidecars += 1
            } else {
                entries.append(entry)
            }
        }
        let uses = Dictionary(entries.map { (ItemTree.baseName(of: $0.name), 1) }, uniquingKeysWith: +)
        for index in entries.indices {
            let name = entries[index].name
            let notes = apple.notes(for: name, hasNamesakes: uses[ItemTree.baseName(of: name)] != 1)
            entries[index].notes = notes == ImportPlan.Notes() ? takeout.notes(for: name) : notes
        }
        (plan.entries, plan.unmatched) = (entries, takeout.unmatched + apple.unmatched)
        return plan
    }

    private static func form(of name: [UInt8], size: Int) -> SidecarTable.Form? {
        switch ItemType.ending(of: name) {
        case "json" where size <= Takeout.largestSidecar: .json
        case "csv" where size <= AppleExport.largestTable && AppleExport.mayBeTable(name): .csv
        default: nil
        }
    }
}
