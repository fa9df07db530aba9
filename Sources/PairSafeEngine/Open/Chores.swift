import PairSafe
import PairSafeBrowsing
import PairSafeWire

/// Runs what the person does to items, one thing at a time and in order. The running one can be cancelled.
actor Chores {
    private let safe: OpenSafe
    private let shelf: Shelf
    private let search: ItemSearch
    private let person: WindowPerson
    private let desk: FormDesk
    private let trash: UndoableTrash
    private var queue: [Task<Void, Never>] = []
    private var unfinished: [Wish] = []

    init(in safe: OpenSafe, shelf: Shelf, search: ItemSearch, person: WindowPerson, desk: FormDesk) {
        (self.safe, self.shelf, self.search, self.person, self.desk) = (safe, shelf, search, person, desk)
        trash = UndoableTrash(of: safe)
    }

    private var tidying: Tidying { Tidying(safe: safe, trash: trash, person: person, desk: desk) }

    func start(resuming imports: [Wish]) {
        for wish in imports { take(wish, on: [], in: .timeline) }
        guard imports.isEmpty else { return }
        enqueue { [tidying] in try await OpeningOffers(tidying: tidying).make() }
    }

    /// Returns the imports that were cut short, or had not begun.
    func stop() async -> [Wish] {
        for task in queue { task.cancel() }
        await queue.last?.value
        return unfinished
    }

    func take(_ wish: Wish, on entries: [GalleryEntry], in place: Place) {
        guard wish.deed != .cancel else { return queue.first?.cancel() ?? () }
        // The grid may show something else by the time that it is this wish's turn.
        let cells = entries.map { ($0, $0.item.map(shelf.companions.followers) ?? []) }
        enqueue { try await self.perform(wish, on: cells, in: place) }
    }

    private func enqueue(_ work: @escaping @Sendable () async throws -> Void) {
        let before = queue.last
        queue.append(
            Task {
                await before?.value
                var result: (any Error)?
                do { try await work() } catch { result = error }
                person.setWork(nil)
                if let result, safe.lockReason == nil { await desk.report(result) }
                queue.removeFirst()
            })
    }

    private func perform(_ wish: Wish, on cells: [(entry: GalleryEntry, followers: [Item])], in place: Place)
        async throws
    {
        let folder: [UInt8] = if case .folder(let path) = place { path } else { [] }
        switch wish.deed {
        case .importFiles, .importFolder:
            var wish = wish
            if wish.paths.isEmpty {
                wish.paths = try await desk.choose(
                    wish.deed == .importFiles ? .openFiles : .openFolder, tr("Import"))
            }
            let album: [UInt8]? = if case .album(let name) = place { name } else { nil }
            wish.destination = wish.destination ?? [folder, album ?? []]
            defer { if safe.lockReason != nil { unfinished.append(wish) } }
            try await bringIn(wish)
        case _ where safe.lockReason != nil: break
        case .newNote: try await NoteWriting(safe: safe, desk: desk).write(in: folder, replacing: nil)
        case .editNote:
            if let item = cells.first?.entry.item {
                try await NoteWriting(safe: safe, desk: desk).write(in: folder, replacing: item)
            }
        case .duplicates:
            try await DuplicateReview(safe: safe, search: search, trash: trash, person: person, desk: desk)
                .run()
        case .messages:
            let text = person.notices.reversed().joined(separator: "\n")
            try await desk.tell(tr("Messages"), text.isEmpty ? tr("There are none.") : text, icon: "")
        case .acceptInbox:
            person.setWork(tr("Accepting what was dropped"))
            try await safe.acceptDrops()
        case .discardInbox: try await tidying.discardDrops()
        default:
            var photos: [(entry: GalleryEntry, items: [Item])] = []
            for (entry, followers) in cells {
                switch entry {
                case .folder(let path, _):
                    photos.append((entry, try safe.items().filter { $0.name.starts(with: path) }))
                case .item(let item):
                    photos.append(
                        (
                            entry,
                            place == .trash ? [item] : try await shelf.companions.whole(item, followedBy: followers)
                        ))
                }
            }
            try await tidying.perform(wish.deed, on: photos, in: place)
        }
    }

    private func bringIn(_ wish: Wish) async throws {
        person.setWork(tr("Looking for what is new"))
        let (folder, album) = (wish.destination?.first ?? [], wish.destination?.last ?? [])
        var options = ImportOptions(folder: folder, album: album.isEmpty ? nil : album)
        let report = try await safe.importFiles(wish.paths, options: options, guide: ExportGuide(), asking: person)
        person.setWork(nil)
        var text = trCount("Imported %s item.", "Imported %s items.", report.imported)
        if report.present > 0 {
            text += " " + trCount("%s was already in the safe.", "%s were already in the safe.", report.present)
        }
        if report.unmatched > 0 { text += " " + tr("If the export has more parts, import them all together.") }
        if report.uncompared > 0 {
            text += " " + trCount("%s may now be there twice.", "%s may now be there twice.", report.uncompared)
        }
        person.remark(text)
        if report.skipped > 0 {
            let reasons = person.notices.dropLast().suffix(report.skipped).joined(separator: "\n")
            try await desk.tell(
                trCount("%s File Was Skipped", "%s Files Were Skipped", report.skipped), reasons,
                icon: "dialog-warning-symbolic")
        }
        guard case let left = report.trashed + report.removed, left > 0 else { return }
        try await desk.ask(
            Form(
                trCount("%s File Was Left Out", "%s Files Were Left Out", left),
                tr("One of you trashed or removed the same before."), style: .guarded,
                buttons: [.init(.cancel, tr("Leave Out")), .init(.plain, tr("Import Anyway"))]))
        options.takesDiscarded = true
        person.setWork(tr("Looking for what is new"))
        let again = try await safe.importFiles(wish.paths, options: options, guide: ExportGuide(), asking: person)
        person.remark(trCount("Imported %s item.", "Imported %s items.", again.imported))
    }
}
