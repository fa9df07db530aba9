import PairSafe
import PairSafeBrowsing

/// What `ls` shows.
struct ItemRows {
    /// Making only the form that will be shown halves the work for a long list.
    enum Form { case json, text, both }

    var tree: ItemTree
    let partner: String
    let isLong: Bool
    var form: Form = .both
    /// Nil unless dates were asked for.
    var dates: DateSurvey?

    /// A folder is one row, unless it is all that a word names.
    mutating func oneLevel(of words: [Word]) throws -> [Output] {
        let groups = words.isEmpty ? [[tree.root]] : try words.map { try tree.nodes(named: $0) }
        return groups.flatMap { $0.count == 1 && $0[0].isFolder ? tree.children(of: $0[0]) : $0 }
            .map { $0.isFolder ? row(forFolder: $0) : row(for: tree.items[$0.range.lowerBound]) }
    }

    func row(for item: Item) -> Output {
        let name = readable(item.name)
        return Output(
            form == .text ? nil : event(for: item, name: name), form == .json ? [] : [text(for: item, name: name)])
    }

    private func event(for item: Item, name: String) -> JSONEvent {
        var event = JSONEvent(
            "item",
            [
                "id": item.id, "name": name, "size": item.size, "modified": Int(item.modified),
                "added": Int(item.added), "mine": item.isMine,
            ])
        // A byte that is not UTF-8 takes four to write.
        if name.utf8.count != item.name.count { event.add("name_hex", item.name.hex) }
        if item.isDamaged { event.add("damaged", true) }
        if !item.albums.isEmpty { event.add("albums", item.albums.map(readable)) }
        if let dating = dates?.dates[item.id] {
            event.add("taken", dating.date.text)
            event.add("taken_from", dating.source.rawValue)
        }
        if let length = dates?.milliseconds[item.id] { event.add("milliseconds", length) }
        return event
    }

    private func text(for item: Item, name: String) -> String {
        let dating = dates?.dates[item.id]
        let source = isLong ? padded(dating?.source.rawValue ?? "", to: 11) : ""
        let taken = dates == nil ? "" : padded(String(dating?.date.text.dropLast(3) ?? ""), to: 18) + source
        let name = name + (dates?.milliseconds[item.id].map { "  (\(clockTime(milliseconds: $0)))" } ?? "")
        guard isLong else { return taken + line("", size: item.size, name) }
        let details = "\(item.id.prefix(12))  \(localDate(item.modified))  \(item.isMine ? "you" : partner)"
        let albums = item.albums.isEmpty ? "" : "  [\(item.albums.map(readable).joined(separator: ", "))]"
        return taken + line(details, size: item.size, name + albums)
    }

    private func row(forFolder folder: ItemTree.Node) -> Output {
        let size = tree.items[folder.range].lazy.map(\.size).clampedSum
        return Output(
            nil, [line("", size: size, "\(readable(folder.path))  (\(counted(folder.range.count, "item")))")])
    }

    private func line(_ details: String, size: Int, _ name: String) -> String {
        let size = byteCount(size)
        let start = isLong ? padded(details, to: 33 + max(3, displayWidth(partner))) : ""
        return start + String(repeating: " ", count: max(0, 7 - size.utf8.count)) + size + "  " + name
    }
}

extension ItemRows {
    private static let rowsAtOnce: Int = 1024

    init(partner: String, isLong: Bool = false, for frontEnd: any FrontEnd) {
        self.init(
            tree: ItemTree([]), partner: partner, isLong: isLong,
            form: (frontEnd as? ScriptFrontEnd)?.isJSON == true ? .json : .text)
    }

    /// A script gets a long list in parts, so that the rows are never all in memory.
    func show(_ items: [Item], on frontEnd: any FrontEnd) async {
        let step = frontEnd.isInteractive ? max(items.count, 1) : Self.rowsAtOnce
        for start in stride(from: 0, to: items.count, by: step) {
            await frontEnd.page(items[start...].prefix(step).map(row(for:)))
        }
    }
}

func someNames(of items: [Item]) -> String { listed(items.prefix(3).map { readable($0.name) }, of: items.count) }

extension Output {
    /// One for each of the first five. `sentence` gets the item's name.
    static func notices(
        _ code: String, of failures: [(item: Item, reason: PairSafeError)], sentence: (String) -> String
    ) -> [Output] {
        failures.prefix(5).map { .notice(code, "\(sentence(readable($0.item.name))) \($0.reason.message)") }
    }
    static func notices(ofMissing programs: Set<String>, for consequence: String) -> [Output] {
        programs.sorted().map { .notice("missing-program", "\(consequence) \($0)", tone: .warning) }
    }

    /// An item as `ls` shows it, with more.
    static func row(
        for item: Item, prefix: String = "", suffix: String = "", lines: [String] = [], more: (inout JSONEvent) -> Void
    ) -> Output {
        let row = ItemRows(tree: ItemTree([]), partner: "", isLong: false).row(for: item)
        var event = row.event ?? JSONEvent("item")
        more(&event)
        return Output(event, row.lines.map { prefix + $0 + suffix } + lines)
    }

}
