import PairSafe
import PairSafeBase
import PairSafeBrowsing
import PairSafeMedia
import PairSafeProtocol
import PairSafeSystem
import PairSafeWire

/// Decodes what the viewer shows and, unless that would be a read, the picture that comes next.
final class ExhibitLoader: Sendable {
    /// Where someone is in one item.
    struct Position: Sendable {
        var page: Int = 1
        var zoom: Zoom = Zoom()
        var pageCount: Int?
        var fullSize: Extent?
        var password: Passphrase?

        func shared(of item: Item, isSlideshow: Bool) -> SharedLook.View? {
            ItemID(hex: item.id).map {
                SharedLook.View(
                    item: $0, page: UInt32(clamping: page),
                    zoomSteps: min(UInt8(clamping: zoom.steps), SharedLook.View.mostZoomSteps),
                    centre: SIMD2(zoom.centre * 65_535, rounding: .down), isSlideshow: isSlideshow)
            }
        }

        mutating func follow(_ view: SharedLook.View) {
            (page, zoom) = (Int(view.page), Zoom(steps: Int(view.zoomSteps), centre: SIMD2(view.centre) / 65_535))
        }
    }

    struct Loaded: Sendable {
        var exhibit: Exhibit?
        var failure: PairSafeError?
        var pageCount: Int?
        var text: String?
        var survey: DateSurvey?
    }

    private typealias Ahead = (item: Item, box: Extent, decoder: ConfinedDecoder, result: Reply<Loaded>)

    private static let textPerPage: Int = 64 << 10
    private static let seconds: Int = 60

    private let safe: OpenSafe
    private let ahead: Monitor<Ahead?> = Monitor(nil, on: SystemScheduler())

    init(of safe: OpenSafe) {
        self.safe = safe
        safe.whenLocked { [ahead] in ahead.withLock { $0.take() }?.decoder.cancel() }
    }

    /// Nil if the task is cancelled.
    func load(_ item: Item, at position: Position, within box: Extent, then next: Item?) async -> Loaded? {
        let isPlain = position.page == 1 && position.zoom.isWhole && position.password == nil
        var work = ahead.withLock { $0.take() }
        if isPlain, work?.item == item, work?.box == box {
            // Only now has the person seen it.
            SystemScheduler().spawn("logging") { [safe] in _ = try? safe.reader(of: item) }
        } else {
            work?.decoder.cancel()
            work = start(item, at: position, within: box, isAhead: false)
        }
        guard let loaded = await work?.result.value() else {
            work?.decoder.cancel()
            return nil
        }
        if let next, isPlain, !safe.readsAreSeen, safe.lockReason == nil, ItemType(ofName: next.name) == .picture {
            ahead.withLock { exchange(&$0, with: start(next, at: Position(), within: box, isAhead: true)) }?.decoder
                .cancel()
        }
        return loaded
    }

    private func start(_ item: Item, at position: Position, within box: Extent, isAhead: Bool) -> Ahead {
        let (decoder, result) = (ConfinedDecoder(seconds: Self.seconds), Reply<Loaded>())
        var request = Exhibit.Request(
            Framing(
                within: box, page: position.page,
                part: position.fullSize.flatMap { position.zoom.part(of: $0, in: box) }))
        (request.fullSize, request.pageCount, request.password, request.isAhead) = (
            position.fullSize, position.pageCount, position.password, isAhead
        )
        SystemScheduler().spawn("exhibit") { [safe, request] in
            var loaded = Loaded(pageCount: position.pageCount)
            do {
                let exhibit = try Exhibit.of(item, in: safe, request, decoder: decoder)
                (loaded.exhibit, loaded.pageCount) = (exhibit, exhibit.pageCount)
                if case .text(let content) = exhibit.form {
                    loaded.pageCount = content.size / Self.textPerPage + 1
                    loaded.text = try Self.text(onPage: position.page, of: content)
                } else {
                    loaded.survey = try? DateSurvey.of(item, in: safe, decoder: decoder)
                }
            } catch {
                loaded.failure = .describing(error)
            }
            result.give(loaded)
        }
        return (item, box, decoder, result)
    }

    /// A character that crosses the end of a page belongs to that page.
    private static func text(onPage page: Int, of content: any Content) throws -> String {
        try content.withBytes(at: min((page - 1) * textPerPage, content.size), count: textPerPage + 3) { bytes in
            func isInside(_ byte: UInt8) -> Bool { byte & 0xc0 == 0x80 }
            let own = bytes.prefix(textPerPage + bytes.dropFirst(textPerPage).prefix(while: isInside).count).drop {
                page > 1 && isInside($0)
            }
            let lines = own.dropFirst(own.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0).split(
                separator: 0x0a, omittingEmptySubsequences: false)
            return lines.map { line in
                line.dropLast(line.last == 0x0d ? 1 : 0).split(separator: 0x09, omittingEmptySubsequences: false).map(
                    shown
                ).joined(separator: "\t")
            }.joined(separator: "\n")
        }
    }
}

extension ExhibitLoader.Loaded {
    func deeds(hasClip: Bool) -> [Deed] {
        if failure?.cause == .needsPassword { return [.password] }
        if exhibit?.kind == .text { return pageCount == 1 ? [.editNote] : [] }
        return hasClip || exhibit?.motionStart != nil || [.video, .sound].contains(exhibit?.kind) ? [.play] : []
    }

    func sight(of item: Item, with others: [Item], partner: String) -> Sight {
        var sight = Sight()
        (sight.text, sight.message) = (
            text, failure.map { escapingHiddenCharacters($0.message) } ?? (exhibit?.kind == .sound ? tr("Sound") : "")
        )
        if case .picture(let bitmap) = exhibit?.form { sight.pixels = Pixels(bitmap) }
        let size = exhibit?.kind == .pdf ? nil : exhibit?.fullSize.map { "\($0.width) × \($0.height)" }
        let facts = [
            (tr("Name"), shown(item.name)), (tr("Goes with"), others.map(\.shownName).joined(separator: ", ")),
            (tr("Taken"), spelled(survey?.dates[item.id]?.date, as: "%-d %B %Y, %H:%M")),
            (tr("Length"), survey?.milliseconds[item.id].map(clockTime(milliseconds:)) ?? ""),
            (
                tr("Size"),
                [size, byteCount(item.size), exhibit?.isPartial == true ? tr("partly unreadable") : nil].compactMap {
                    $0
                }.joined(separator: ", ")
            ),
            (
                tr("Added"),
                item.isMine ? tr("%s, by you", spelled(item.added)) : tr("%s, by %s", spelled(item.added), partner)
            ),
            (tr("Albums"), item.albums.map(shown).joined(separator: ", ")),
        ]
        sight.details = facts.filter { !$1.isEmpty }.map { Form.Field(.text, $0, text: $1) }
        return sight
    }
}
