import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// `similar --each` at a terminal: one group at a time, side by side, and the question of which to keep.
final class GroupReview: Scene {
    private typealias Member = SimilarResults.Member

    private static let narrowestColumn: Int = 26
    private static let mostInSight: Int = 4
    private static let captionHeight: Int = 3

    private let groups: [[Member]]
    private let safe: OpenSafe
    private let trash: UndoableTrash
    private let bell: WakeUpPipe
    /// Past the last group once all are answered.
    private var number: Int = 0
    private var kept: Int = 0
    /// The groups of which something is in the trash, in the order in which that was done.
    private var tidied: [Int] = []
    private var loaders: [String: ItemLoader] = [:]
    /// Yields how many items went to the trash or came back.
    private var change: (errand: Errand<Int>, isUndo: Bool)?
    private var message: String?

    init(of results: SimilarResults, safe: OpenSafe, trash: UndoableTrash, bell: WakeUpPipe) {
        groups = results.groups
        self.safe = safe
        self.trash = trash
        self.bell = bell
    }

    /// What is still there is looked up when the person answers.
    func follow(_ items: [Item]) {}

    func frame(in area: Box, painter: Painter) -> SceneFrame {
        guard number < groups.count else {
            let note = Panel.note("That was the last group. u undoes the last answer, and q goes back.", in: area)
            return SceneFrame(panels: [area: note], message: message, request: tidied.isEmpty ? .leave : nil)
        }
        let group = groups[number]
        let count = max(1, min(group.count, Self.mostInSight, area.size.width / Self.narrowestColumn))
        let inSight = (kept / count * count..<group.count).prefix(count)
        loaders = loaders.filter { id, _ in inSight.contains { group[$0].item.id == id } }
        let (width, height) = (area.size.width / count, max(1, area.size.height - Self.captionHeight - 2))
        var panels: [Box: Panel] = [:]
        for (column, index) in inSight.enumerated() {
            let box = Box(left: column * width, top: 0, width: width - 1, height: height)
            let caption = Box(left: box.left, top: height, width: width - 1, height: Self.captionHeight)
            panels[box] = picture(of: group[index].item, in: box, painter: painter)
            panels[caption] = self.caption(of: group[index], at: index, width: caption.size.width)
        }
        let question =
            "Keep the marked one, and put the other \(group.count == 2 ? "one" : "\(group.count - 1)") in the trash? [y/n]"
        let line = Box(left: 0, top: area.size.height - 1, width: area.size.width, height: 1)
        panels[line] = .rows([centred(question, in: line.size.width)])
        return SceneFrame(
            panels: panels, name: "Group \(number + 1) of \(groups.count)", details: counted(group.count, "item"),
            keys: "←→: mark another  u: undo  q: stop", fewestKeys: "←→ u q", message: message)
    }

    func handle(_ key: RawScreen.Key) -> SceneRequest? {
        message = nil
        switch key {
        case .character("q"), .character("Q"), .escape: return .leave
        case .character("u"): change = (Errand(bell: bell) { [trash] in try await trash.undo().count }, true)
        case _ where number == groups.count: break
        case .right, .character("l"): kept = min(kept + 1, groups[number].count - 1)
        case .left, .character("h"): kept = max(kept - 1, 0)
        case .character("n"), .character("N"): (number, kept) = (number + 1, 0)
        case .character("y"), .character("Y"):
            var items = groups[number].map(\.item)
            items.swapAt(0, kept)
            let errand = Errand(bell: bell) { [safe, trash, items] in
                let spare = try await SpareCopies.of([items], in: safe)
                try await trash.put(spare)
                return spare.count
            }
            change = (errand, false)
        default: break
        }
        return nil
    }

    func settle() -> Bool {
        guard let (errand, isUndo) = change else { return true }
        guard let result = errand.result else { return false }
        change = nil
        switch result {
        case .success(let count) where isUndo:
            (number, kept) = (tidied.popLast() ?? number, 0)
            message = "Took \(counted(count, "item")) out of the trash."
        case .success(0):
            message = "That one or all the others have gone meanwhile. Nothing was changed."
        case .success(let count):
            tidied.append(number)
            (number, kept, message) = (number + 1, 0, "Put \(counted(count, "item")) in the trash. u: undo")
        case .failure(let error):
            if isUndo, error.cause == .removed { _ = tidied.popLast() }
            message = error.message
        }
        return true
    }

    private func picture(of item: Item, in box: Box, painter: Painter) -> Panel {
        let loader = loaders[item.id] ?? ItemLoader(safe: safe, bell: bell)
        loaders[item.id] = loader
        guard let loaded = loader.loaded(for: LoadedItem.Request(item: item, cells: box.size, painter: painter)) else {
            return .note("...", in: box)
        }
        if case .playable = loaded.form { return .note("[\(loaded.summary)]", in: box) }
        return loaded.panel(in: box)
    }

    private func caption(of member: Member, at index: Int, width: Int) -> Panel {
        let pixels = member.pixels.map { "  \($0.width)x\($0.height)" } ?? ""
        let rows = [
            "\(index == kept ? "KEEP" : "trash")  (\(member.role(at: index)))",
            shortened(member.item.starred(readable(member.item.name)), to: width), byteCount(member.item.size) + pixels,
        ]
        return .rows(rows.map { centred($0, in: width) }, index == kept ? .inverse : .plain)
    }
}

extension SimilarResults.Member {
    /// `index` is its place in its group.
    func role(at index: Int) -> String { index == 0 ? "best" : isExact ? "exact" : "near" }
}
