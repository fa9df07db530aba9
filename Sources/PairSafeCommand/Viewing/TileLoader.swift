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
    private var tiles: Monitor<[Item: Tile]> = Monitor([:], on: SystemScheduler())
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
        return tiles.withLock { tiles in items.map { tiles[$0] } }
    }

    private func turn(to page: Page) {
        current?.decoder.cancel()
        if page.cells != current?.page.cells || page.painter != current?.page.painter {
            tiles = Monitor([:], on: SystemScheduler())
        }
        let missing = tiles.withLock { tiles in
            if tiles.count > Self.pagesKept * page.items.count { tiles = tiles.filter { page.items.contains($0.key) } }
            return page.items.filter { tiles[$0] == nil }
        }
        let decoder = ConfinedDecoder()
        current = (page, decoder)
        let thumbnails = Thumbnails(of: safe, decoder: decoder)
        SystemScheduler().spawn("tiles") { [tiles, bell, safe] in
            guard (try? safe.prepareReading(missing)) != nil else {
                tiles.withLock { for item in missing { $0[item] = .label("not allowed") } }
                return bell.ring()
            }
            let stored = (try? thumbnails.stored(for: missing, within: page.painter.resolution(for: page.cells))) ?? []
            let unmade = missing.filter { item in !stored.contains { $0.item == item } }
            let work: [(item: Item, bitmap: Bitmap?)] = stored.map { ($0.item, $0.bitmap) } + unmade.map { ($0, nil) }
            let queue = Monitor(work[...], on: SystemScheduler())
            for _ in 0..<min(work.count, Self.mostMakers) {
                SystemScheduler().spawn("tile") {
                    while !decoder.isCancelled, let (item, bitmap) = queue.withLock({ $0.popFirst() }) {
                        let outcome = bitmap.map(Thumbnails.Outcome.made) ?? (try? thumbnails.make(for: item))
                        if decoder.isCancelled { return }
                        let tile = Self.tile(showing: outcome, on: page)
                        tiles.withLock { $0[item] = tile }
                        bell.ring()
                    }
                }
            }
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
