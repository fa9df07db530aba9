import PairSafe
import PairSafeBase
import PairSafeBrowsing
import PairSafeWire

/// Renaming, filing, trashing, removing and exporting what is selected.
struct Tidying: Sendable {
    /// A cell, and the items that it stands for: all in a folder, or a picture with its companions.
    typealias Chosen = (entry: GalleryEntry, items: [Item])

    let safe: OpenSafe
    let trash: UndoableTrash
    let person: WindowPerson
    let desk: FormDesk

    func perform(_ deed: Deed, on chosen: [Chosen], in place: Place) async throws {
        let items = chosen.flatMap(\.items)
        guard !items.isEmpty || !deed.needsItems else {
            return person.remark(tr("The list has just changed. Please select again."))
        }
        switch deed {
        case .undo: person.remark(tr("Took %s out of the trash.", described(try await trash.undo())))
        case .emptyTrash: try await remove(try safe.trashedItems())
        case .remove:
            let ids = Set(items.map(\.id))
            try await remove(try safe.trashedItems().filter { ids.contains($0.item.id) })
        case .favourite: try await Favourites.toggle(items, in: safe)
        case .rotate:
            for item in chosen.compactMap(\.entry.item) { try await Rotation.turn(item, byQuarterTurns: 1, in: safe) }
        case .trash:
            try await trash.put(items)
            person.remark(tr("Put %s in the trash.", described(items)), offersUndo: true)
        case .restore:
            try await safe.restore(items)
            person.remark(tr("Took %s out of the trash.", described(items)))
        case .unfile: if case .album(let album) = place { try await safe.remove(items, fromAlbum: album) }
        case .file: try await file(items)
        case .move: try await move(chosen)
        case .rename: try await rename(chosen)
        case .redate:
            try await ask(
                tr("Set the Date"),
                Form.Field(
                    .text, tr("Taken"),
                    hint: tr("Such as 1987-06-14 or 1987-06-14 15:30. Leave it empty to take a date back.")), tr("Set")
            ) {
                try await safe.setDate(of: items, to: $0.isEmpty ? nil : DateTaken(typed: $0))
            }
        case .export: try await export(items, isFlat: chosen.allSatisfy { $0.entry.item != nil })
        default: break
        }
    }

    /// With their first names, so that renaming cannot pass an item off as rubbish.
    func remove(_ trashed: [TrashedItem], because reason: String = "") async throws {
        guard !trashed.isEmpty else { return }
        let names = trashed.prefix(5).map {
            $0.firstName == $0.item.name
                ? shown($0.item.name) : tr("%s (added as %s)", shown($0.item.name), shown($0.firstName))
        }
        let text = tr("%s will be gone for both of you, and cannot be brought back.", listed(names, of: trashed.count))
        let button =
            trashed.count > Limits.removalsByOneYes
            ? Form.Button(.held, tr("Hold to Remove"), hint: tr("Hold the button, or the space bar, for two seconds"))
            : .init(.destructive, tr("Remove"))
        try await desk.ask(
            Form(
                trCount("Remove %s Item for Good?", "Remove %s Items for Good?", trashed.count),
                (reason + " " + text).trimmed, icon: "user-trash-symbolic", style: .guarded, buttons: [.cancel, button])
        )
        let count = try await safe.emptyTrash(of: trashed.map(\.item))
        person.remark(trCount("Removed %s item.", "Removed %s items.", count))
    }

    func discardDrops() async throws {
        let own = try safe.drops().filter(\.isMine)
        try await desk.ask(
            Form(
                trCount("Discard Your %s Drop for Good?", "Discard Your %s Drops for Good?", own.count),
                style: .guarded, buttons: [.cancel, .init(.destructive, tr("Discard"))]))
        try await safe.discard(own)
    }

    private func ask(_ title: String, _ field: Form.Field, _ verb: String, use: (String) async throws -> Void)
        async throws
    {
        try await desk.ask(Form(title, fields: [field], buttons: [.cancel, .init(.suggested, verb)])) {
            try await use($0.name(0))
        }
    }

    private func file(_ items: [Item]) async throws {
        let albums = try safe.albums().map(\.name).filter { $0 != Favourites.album }
        let form = Form(
            tr("Add to an Album"), fields: [.init(.text, tr("New album"))],
            buttons: albums.map { .init(.row, shown($0), icon: "folder-pictures-symbolic") } + [
                .cancel, .init(.suggested, tr("Add")),
            ])
        try await desk.ask(form) { reply in
            let album =
                reply.button < albums.count
                ? albums[reply.button]
                : albums.first { readable($0).isSpelledLike(reply.name(0)) } ?? Array(reply.name(0).utf8)
            try await safe.add(items, toAlbum: album)
            person.remark(tr("Put %s in %s.", described(items), shown(album)))
        }
    }

    private func move(_ chosen: [Chosen]) async throws {
        let field = Form.Field(
            .text, tr("Folder"), hint: tr("Such as Papers/2024. A new one is made. Leave it empty for the top."))
        try await ask(tr("Move to a Folder"), field, tr("Move")) { folder in
            let changes = try chosen.flatMap { entry, items in
                try items.map { item in
                    let own =
                        entry.item == nil
                        ? item.name[Self.ownName(of: entry).startIndex...] : ItemTree.baseName(of: item.name)
                    return (item: item, name: try OpenSafe.name(Array(own), below: Array(folder.utf8)))
                }
            }
            try await safe.rename(changes)
            person.remark(tr("Moved %s.", described(changes.map(\.item))))
        }
    }

    /// Companions keep their own endings.
    private func rename(_ chosen: [Chosen]) async throws {
        guard chosen.count == 1, case (let entry, let items) = chosen[0] else {
            throw PairSafeError.usage(tr("Select one item or folder to rename."))
        }
        let old = Self.ownName(of: entry)
        try await ask(tr("Rename"), Form.Field(.text, tr("Name"), text: readable(Array(old))), tr("Rename")) { typed in
            guard typed != readable(Array(old)) else { return }
            let new = Array(entry.name[..<old.startIndex] + typed.utf8)
            guard !typed.isEmpty, !typed.contains("/") else {
                throw PairSafeError.usage(tr("A name is not empty, and has no slash."))
            }
            let stem = new[..<(new[old.startIndex...].lastIndex(of: .dot) ?? new.endIndex)]
            try await safe.rename(
                items.map { item in
                    if entry.item == nil { return (item, new + item.name[old.endIndex...]) }
                    return (
                        item,
                        item.id == entry.id
                            ? new : Array(stem + item.name[(item.name.lastIndex(of: .dot) ?? item.name.endIndex)...])
                    )
                })
        }
    }

    private func export(_ items: [Item], isFlat: Bool) async throws {
        let folder = try await desk.choose(.openFolder, tr("Export to a Folder"))[0]
        person.setWork(tr("Waiting for %s to agree", escapingHiddenCharacters(safe.partner)))
        let report = try await isFlat ? safe.exportFlat(items, to: folder) : safe.export(items, to: folder)
        person.setWork(nil)
        let text = trCount("Exported %s item.", "Exported %s items.", report.exported)
        guard case let missed = report.skipped + report.damaged, missed > 0 else { return person.remark(text) }
        try await desk.tell(
            tr("Not All Were Exported"), ([text] + person.notices.suffix(missed)).joined(separator: "\n"),
            icon: "dialog-warning-symbolic")
    }

    private static func ownName(of entry: GalleryEntry) -> ArraySlice<UInt8> {
        ItemTree.baseName(of: entry.item == nil ? Array(entry.name.dropLast()) : entry.name)
    }
}
