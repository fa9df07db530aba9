import PairSafe
import PairSafeBrowsing

/// `mv` and `album`.
struct OrganisingCommands {
    let safe: OpenSafe
    let frontEnd: any FrontEnd

    enum AlbumAction: String, CaseIterable {
        case list, add, remove, rename, delete

        /// How many words follow it.
        fileprivate func count(withFilter: Bool) -> ClosedRange<Int> {
            switch self {
            case .list: 0...1
            case .add, .remove: (withFilter ? 1 : 2)...Int.max
            case .rename: 2...2
            case .delete: 1...1
            }
        }

        fileprivate var operands: String {
            switch self {
            case .list: "[ALBUM]"
            case .add, .remove: "ALBUM NAME..."
            case .rename: "ALBUM NEW"
            case .delete: "ALBUM"
            }
        }
    }

    func move(_ words: [Word]) async throws {
        let (sources, target) = (Array(words.dropLast()), words[words.count - 1])
        let plan = try MovePlan(
            moving: sources, to: target, in: try ItemTree(of: safe, naming: sources, destination: target, for: frontEnd)
        )
        let names = try await safe.rename(plan.changes)
        let folder = plan.destination.isEmpty ? "the top" : readable(plan.destination)
        let text =
            switch names.count {
            case 0: "Nothing needed moving."
            case 1: "Moved \(readable(plan.changes[0].item.name)) to \(readable(names[0]))."
            default: "Moved \(names.count) items to \(folder)."
            }
        frontEnd.show(Output(JSONEvent("renamed", ["items": names.count]), [text]))
    }

    func album(_ arguments: Arguments) async throws {
        guard let action = AlbumAction(rawValue: arguments.operands.first?.text ?? "list") else {
            let forms = AlbumAction.allCases.map { "\($0.rawValue) \($0.operands)" }.joined(separator: ", ")
            throw PairSafeError.usage("\"album\" takes one of: \(forms).")
        }
        let words = Array(arguments.operands.dropFirst())
        guard action.count(withFilter: arguments.narrowsItems).contains(words.count) else {
            throw PairSafeError.usage("Usage: album \(action.rawValue) \(action.operands)")
        }
        if words.isEmpty || [.rename, .delete].contains(action),
            let stray = ItemFilter.options.first(where: arguments.has)
        {
            throw PairSafeError.usage(
                "\(stray.spelling) goes with \"album add\", \"album remove\" and \"album list ALBUM\".")
        }
        let (choice, names) = (try ItemChoice(arguments, in: safe, on: frontEnd), Array(words.dropFirst()))
        guard var album = words.first else { return try await listAlbums() }
        let (count, text): (Int, String)
        switch action {
        case .list:
            var listing = ItemRows(partner: safe.partner, for: frontEnd)
            let (items, dates) = try await choice.itemsAndDates(
                named: [], in: ItemTree(of: safe, album: album.bytes, for: frontEnd))
            if items.isEmpty { frontEnd.show(.hint("No item is like that.")) }
            listing.dates = dates
            return await listing.show(items, on: frontEnd)
        case .add:
            guard let items = try await choice.itemsToActOn(named: names) else { return }
            album = try await albumMeant(by: album)
            count = try await safe.add(items, toAlbum: album.bytes)
            let rest = count < items.count ? "; \(items.count - count) already in it" : ""
            text = "Put \(counted(count, "item")) in \(album.text)\(rest)."
        case .remove:
            var tree = try ItemTree(of: safe, album: album.bytes, for: frontEnd)
            tree.lister = "album list \(quoted(album.bytes))"
            guard let items = try await choice.itemsToActOn(named: names, in: tree) else { return }
            count = try await safe.remove(items, fromAlbum: album.bytes)
            text = "Took \(counted(count, "item")) out of \(album.text). Nothing left the safe."
        case .rename:
            let new = try await albumMeant(by: words[1], besides: album.bytes)
            count = try await safe.renameAlbum(album.bytes, to: new.bytes)
            text = "The album \(album.text) is now \(new.text)."
        case .delete:
            count = try await safe.deleteAlbum(album.bytes)
            text = "Deleted the album \(album.text). Nothing left the safe."
        }
        frontEnd.show(
            Output(JSONEvent("filed", ["action": action.rawValue, "album": album.text, "items": count]), [text]))
    }

    /// A new album whose name differs from another's only in case is most likely a slip.
    private func albumMeant(by word: Word, besides renamed: [UInt8]? = nil) async throws -> Word {
        let names = try safe.albums().map(\.name).filter { $0 != renamed }
        guard !names.contains(word.bytes), let alike = names.first(where: { readable($0).isSpelledLike(word.text) })
        else { return word }
        let news = "There is an album \(readable(alike))."
        guard frontEnd.isInteractive else {
            frontEnd.show(
                .notice(
                    "similar-album", "\(news) \(word.text) is another; \"album rename\" joins them.", tone: .warning))
            return word
        }
        switch await frontEnd.ask(Query(topic: "album", text: "\(news) Use that?", usualAnswer: .yes)) {
        case .yes: return Word(unquoted: alike)
        case .no: return word
        default: throw PairSafeError.interrupted
        }
    }

    private func listAlbums() async throws {
        let albums = try safe.albums()
        if albums.isEmpty {
            return frontEnd.show(.hint("There are no albums. \"album add ALBUM NAME...\" starts one."))
        }
        await frontEnd.page(
            albums.map { album in
                let (name, bytes) = (readable(album.name), album.items.lazy.map(\.size).clampedSum)
                return Output(
                    JSONEvent("album", ["name": name, "items": album.items.count, "bytes": bytes]),
                    ["\(name)  (\(counted(album.items.count, "item")), \(byteCount(bytes)))"])
            })
    }

}
