import PairSafe
import PairSafeMedia
import PairSafeSystem

/// Paints the thumbnails of the items in sight, off the screen's thread, and makes those that are missing.
final class TileLoader {
    enum Tile: Sendable {
        case picture(Painting)
        case label(String)
    }

    private struct Page: Equatable, Sendable {
        let items: [Item]
        let cells: Extent
        let painter: Painter
    }

    private static let mostMakers: Int = 2
    private static let pagesKept: Int = 4

    private let safe: OpenSafe
    private let bell: WakeUpPipe
    private var tiles: Monitor<[Appearance: Tile]> = Monitor([:], on: SystemScheduler())
    private var current: (page: Page, decoder: ConfinedDecoder)?

    init(safe: OpenSafe, bell: WakeUpPipe) {
        self.safe = safe
        self.bell = bell
    }

    deinit { current?.decoder.cancel() }

    /// The tiles that are ready. The bell rings for each of the others.
    func tiles(for items: [Item], cells: Extent, painter: Painter) -> [Tile?] {
        let page = Page(items: items, cells: cells, painter: painter)
        if page != current?.page { turn(to: page) }
        return tiles.withLock { tiles in items.map { tiles[Appearance($0)] } }
    }

    private func turn(to page: Page) {
        current?.decoder.cancel()
        if page.cells != current?.page.cells || page.painter != current?.page.painter {
            tiles = Monitor([:], on: SystemScheduler())
        }
        let missing = tiles.withLock { tiles in
            if tiles.count > Self.pagesKept * page.items.count {
                let inSight = Set(page.items.map(Appearance.init))
                tiles = tiles.filter { inSight.contains($0.key) }
            }
            return page.items.filter { tiles[Appearance($0)] == nil }
        }
        let decoder = ConfinedDecoder()
        current = (page, decoder)
        let thumbnails = Thumbnails(of: safe, decoder: decoder)
        SystemScheduler().spawn("tiles") { [tiles, bell] in
            let isAllowed = thumbnails.supply(
                missing, within: page.painter.resolution(for: page.cells), makers: Self.mostMakers
            ) { item, outcome, _ in
                let tile = Self.tile(showing: outcome, on: page)
                tiles.withLock { $0[Appearance(item)] = tile }
                bell.ring()
            }
            guard !isAllowed else { return }
            tiles.withLock { for item in missing { $0[Appearance(item)] = .label("not allowed") } }
            bell.ring()
        }
    }

    private static func tile(showing outcome: Thumbnails.Outcome?, on page: Page) -> Tile {
        switch outcome {
        case .made(let bitmap): .picture(page.painter.paint(bitmap, in: page.cells))
        case .notPictured(let kind): .label(kind.label)
        case nil: .label("no picture")
        }
    }
}
