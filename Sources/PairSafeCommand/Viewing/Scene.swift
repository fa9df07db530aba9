import PairSafe

/// Something that fills the screen above the status line.
protocol Scene: AnyObject {
    func follow(_ items: [Item])
    func frame(in area: Box, painter: Painter) -> SceneFrame
    func handle(_ key: RawScreen.Key) -> SceneRequest?
}

struct SceneFrame {
    var panels: [Box: Panel]
    /// For the status line, unescaped.
    var name: String = ""
    var details: String = ""
    var keys: String = ""
    var request: SceneRequest?
}

enum SceneRequest {
    case leave
    case fail(PairSafeError)
    case play(Item)
}

/// Items, and the one that is chosen. The choice stays with its item as others come and go.
struct Selection {
    private(set) var items: [Item]
    private(set) var index: Int = 0

    init(_ items: [Item]) { self.items = items }

    var item: Item? { items.isEmpty ? nil : items[index] }
    var position: String { "\(index + 1)/\(items.count)" }

    mutating func move(to index: Int) { self.index = max(0, min(index, items.count - 1)) }

    mutating func follow(_ newItems: [Item]) {
        let chosen = item
        items = newItems
        guard let chosen else { return }
        let successor = { newItems.firstIndex { !$0.name.precedes(chosen.name) } }
        move(to: newItems.firstIndex { $0.id == chosen.id } ?? successor() ?? newItems.count)
    }
}
