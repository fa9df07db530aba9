import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem
import PairSafeWire

/// Fills the cells that are in sight: their names at once, and then their thumbnails.
final class TileSupply: Sendable {
    private static let makers: Int = 2
    private static let icons: [ItemType: String] = [
        .picture: "image-x-generic-symbolic", .video: "video-x-generic-symbolic", .sound: "audio-x-generic-symbolic",
        .document: "x-office-document-symbolic", .text: "text-x-generic-symbolic", .other: "package-x-generic-symbolic",
    ]

    private let safe: OpenSafe
    private let link: WindowLink
    private let current: Monitor<ConfinedDecoder?> = Monitor(nil, on: SystemScheduler())

    init(of safe: OpenSafe, link: WindowLink) {
        (self.safe, self.link) = (safe, link)
        safe.whenLocked { [current] in current.withLock { $0 }?.cancel() }
    }

    /// Gives up on the page before.
    func supply(_ page: Shelf.Page) {
        let decoder = ConfinedDecoder()
        current.withLock { exchange(&$0, with: decoder) }?.cancel()
        var cells: [String: Cell] = [:]
        for (position, entry, heading, badge) in page.cells {
            var cell = Cell()
            (cell.edition, cell.position, cell.heading, cell.badge) = (page.edition, position, heading, badge)
            cell.name = entry.item?.shownName ?? shown(ItemTree.baseName(of: entry.name.dropLast()))
            cell.icon = entry.item.flatMap { Self.icons[ItemType(ofName: $0.name)] } ?? "folder-symbolic"
            cells[entry.id] = cell
            link.send(cell)
        }
        let items = page.showsPictures ? page.cells.compactMap(\.entry.item) : []
        SystemScheduler().spawn("tiles") { [self, cells] in
            Thumbnails(of: safe, decoder: decoder).supply(items, within: Thumbnails.size, makers: Self.makers) {
                item, outcome, isFinal in
                guard case .made(let bitmap) = outcome, var cell = cells[item.id], self.safe.lockReason == nil else {
                    return
                }
                (cell.pixels, cell.isFinal) = (Pixels(bitmap), isFinal)
                self.link.send(cell)
            }
        }
    }

    /// The pictures that a question is about, unless showing them would itself be a read. Blocks.
    func figures(for subject: Question.Subject) -> [Form.Figure] {
        guard !safe.readsAreSeen, let items = try? safe.items() + safe.trashedItems().map(\.item) else { return [] }
        let thumbnails = Thumbnails(of: safe, decoder: ConfinedDecoder(seconds: 2))
        return subject.members.compactMap { member in
            guard let item = items.first(where: { $0.id == member.id }) else { return nil }
            var bitmap = (try? thumbnails.stored(for: [item], within: Thumbnails.size))?.first?.bitmap
            if bitmap == nil, case .made(let made) = try? thumbnails.make(for: item) { bitmap = made }
            return bitmap.map { Form.Figure(Pixels($0), caption: shown(member.name)) }
        }
    }
}
