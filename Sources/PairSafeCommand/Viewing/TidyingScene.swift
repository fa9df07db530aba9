import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// Gives a gallery or a viewer the keys that both have: tidying, exporting, details and the list of keys. Each
/// change goes for an item's companions too.
final class TidyingScene: Scene {
    private struct Outcome: Sendable {
        var message: String?
        var revealed: Item?
    }

    private static let ownKeys: KeyList = [
        ("f", "Put the item in the album Favourites, or take it out"), ("r R", "Turn it to the right, or to the left"),
        ("m A e", "Move it to a folder, put it in an album, or export it"),
        ("x Delete", "Put it in the trash"), ("u", "Undo: take the last one out of the trash again"),
        ("i", "Show or hide its details"), ("q Esc", "Go back"), ("Ctrl-C", "Go back to the prompt"),
        ("Ctrl-D", "Lock the safe"),
    ]

    private let scene: any ItemScene
    private let safe: OpenSafe
    private let companions: Companions
    private let trash: UndoableTrash
    private let watcher: SafeWatcher
    private let bell: WakeUpPipe
    private var change: Errand<Outcome>?
    private var message: String?
    private var question: (line: LineQuestion, act: @Sendable ([Item], [UInt8]) async throws -> String, item: Item)?
    private var details: DetailsPane?
    private var isListingKeys: Bool = false

    init(
        _ scene: any ItemScene, safe: OpenSafe, companions: Companions, trash: UndoableTrash, watcher: SafeWatcher,
        bell: WakeUpPipe
    ) {
        self.scene = scene
        self.safe = safe
        self.companions = companions
        self.trash = trash
        self.watcher = watcher
        self.bell = bell
    }

    func follow(_ items: [Item]) { scene.follow(items) }

    func frame(in area: Box, painter: Painter) -> SceneFrame {
        if isListingKeys { return frameOfKeys(in: area) }
        let (upper, lower) = details == nil ? (area, nil) : DetailsPane.split(area)
        var frame = scene.frame(in: upper, painter: painter)
        // A viewer leaves once it has nothing to show, which must not take away the chance to undo.
        if case .leave = frame.request, change != nil || trash.count > 0 {
            frame = SceneFrame(panels: [upper: .note("Nothing is left here.", in: upper)], keys: "u: undo  q: back")
        }
        let others = scene.chosenItem.map(companions.followers) ?? []
        if let lower {
            frame.panels[lower] = details?.panel(for: scene.chosenItem, with: others, kind: frame.kind, in: lower)
        }
        frame.name += others.map { Companions.isClip($0) ? " +Live" : " +RAW" }.joined()
        if scene.isViewing, others.contains(where: Companions.isClip) { frame.keys = "Enter: motion  " + frame.keys }
        (frame.keys, frame.fewestKeys) = (frame.keys + "  ?: keys", "?: keys")
        frame.message = question?.line.line(width: area.size.width * 2 / 3) ?? message ?? frame.message
        return frame
    }

    func handle(_ key: RawScreen.Key) -> SceneRequest? {
        message = nil
        if exchange(&isListingKeys, with: false) { return nil }
        if question != nil {
            answer(with: key)
            return nil
        }
        if key == .character("\r") || key == .character("\n"), scene.isViewing,
            let clip = scene.chosenItem.flatMap({ companions.followers(of: $0).first(where: Companions.isClip) })
        {
            return .playMotion(clip, from: 0)
        }
        switch key {
        case .character("m"):
            ask("Move to the folder:") { [safe] items, folder in
                let names = try items.map { try OpenSafe.name(Array(ItemTree.baseName(of: $0.name)), below: folder) }
                return "Moved \(counted(try await safe.rename(Array(zip(items, names))).count, "item"))."
            }
        case .character("A"):
            ask("Put in the album:") { [safe] items, album in
                "Put \(counted(try await safe.add(items, toAlbum: album), "item")) in \(readable(album))."
            }
        case .character("e"):
            ask("Export to the folder:") { [safe] items, folder in
                let report = try await safe.exportFlat(items, to: Word(unquoted: folder).expandingTilde.bytes)
                let rest = tally([(report.skipped, "skipped"), (report.damaged, "damaged")])
                return summary("Exported", report.exported, bytes: report.bytes, rest: rest)
            }
        case .character("?"):
            scene.stopSlides()
            isListingKeys = true
        case .character("i"):
            scene.stopSlides()
            details = details == nil ? DetailsPane(safe: safe, bell: bell) : nil
        case .character("f"):
            changeChosenItem { [safe, companions] item in
                try await Favourites.toggle(companions.whole(item), in: safe)
                return Outcome()
            }
        case .character("r"), .character("R"):
            changeChosenItem { [safe, turns = key == .character("r") ? 1 : -1] item in
                try await Rotation.turn(item, byQuarterTurns: turns, in: safe)
                return Outcome()
            }
        case .character("x"):
            changeChosenItem { [trash, companions] item in
                let items = try await companions.whole(item)
                try await trash.put(items)
                return Outcome(
                    message: "Put \(items.map(Self.briefName).joined(separator: " and ")) in the trash. u: undo")
            }
        case .character("u"):
            start { [trash] in
                let item = try await trash.undo()[0]
                return Outcome(message: "Took \(Self.briefName(of: item)) out of the trash.", revealed: item)
            }
        default:
            // Reading each slide's date would count as activity, and put off the idle lock.
            defer { if scene.isPlayingSlides { details = nil } }
            return scene.handle(key)
        }
        return nil
    }

    func settle() -> Bool {
        guard let result = change?.result else { return change == nil }
        change = nil
        if let items = watcher.takeChangedItems() { scene.follow(items) }
        switch result {
        case .success(let outcome):
            message = outcome.message
            if let item = outcome.revealed { scene.reveal(item) }
        case .failure(let error): message = error.message
        }
        return true
    }

    private func changeChosenItem(_ work: @escaping @Sendable (Item) async throws -> Outcome) {
        if let item = chosenItem() { start { try await work(item) } }
    }

    private func chosenItem() -> Item? {
        if scene.chosenItem == nil { message = "That key works on one item. Choose one first." }
        return scene.chosenItem
    }

    /// `act` gets the item, its companions and the answer, and says what it has done.
    private func ask(_ label: String, act: @escaping @Sendable ([Item], [UInt8]) async throws -> String) {
        scene.stopSlides()
        question = chosenItem().map { (LineQuestion(label), act, $0) }
    }

    private func answer(with key: RawScreen.Key) {
        guard let outcome = question?.line.handle(key), let (_, act, item) = question else { return }
        switch outcome {
        case .waiting: return
        case .withdrawn: break
        case .answered(let text):
            start { [companions] in Outcome(message: try await act(companions.whole(item), text)) }
        }
        question = nil
    }

    /// The next key must meet the items as this one leaves them.
    private func start(_ work: @escaping @Sendable () async throws -> Outcome) {
        change = Errand(bell: bell) { [refresh = watcher.refresh] in
            let outcome = try await work()
            try await onOwnThread(refresh)
            return outcome
        }
    }

    private static func briefName(of item: Item) -> String {
        shortened(readable(Array(ItemTree.baseName(of: item.name))), to: 24)
    }

    private func frameOfKeys(in area: Box) -> SceneFrame {
        let rows = (scene.keyList + Self.ownKeys).map { "  " + padded($0.keys, to: 14) + $0.meaning }
        return SceneFrame(panels: [area: .rows(rows)], message: "Any key goes back.")
    }
}
