import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeSystem

/// What decides an item's pixels. A new name or album needs no new picture.
struct Appearance: Hashable, Sendable {
    private let id: String
    private let quarterTurns: Int

    init(_ item: Item) { (id, quarterTurns) = (item.id, item.quarterTurns) }
}

/// One item, or one page of it, ready to be shown.
struct LoadedItem: Sendable {
    struct Request: Equatable, Sendable {
        let item: Item
        let cells: Extent
        let painter: Painter
        var reading: Reading = Reading()
        var password: (password: Passphrase?, attempts: Int) = (nil, 0)

        var box: Extent { painter.resolution(for: cells) }

        /// Finding out the size and the number of pages changes nothing that is shown.
        static func == (one: Request, other: Request) -> Bool {
            (Appearance(one.item), one.cells, one.painter, one.password.attempts) == (
                Appearance(other.item), other.cells, other.painter, other.password.attempts
            )
                && (one.reading.page, one.reading.wantsPageAsText, one.reading.zoom) == (
                    other.reading.page, other.reading.wantsPageAsText, other.reading.zoom
                )
        }
    }

    /// How far the person has got in an item.
    struct Reading {
        var page: Int = 1
        var pageCount: Int?
        var wantsPageAsText: Bool = false
        var zoom: Zoom = Zoom()
        var fullSize: Extent?
    }

    enum Form: Sendable {
        case picture(Painting)
        case text(any Content)
        case playable
        case failure(PairSafeError)
    }

    let form: Form
    /// Its kind, in a few words.
    var summary: String = ""
    var pageCount: Int?
    var fullSize: Extent?
    var hasText: Bool = false
    var motionStart: Int?

    /// Blocks.
    static func load(_ request: Request, from safe: OpenSafe, with decoder: ConfinedDecoder) -> LoadedItem {
        let reading = request.reading
        let part = reading.fullSize.flatMap { reading.zoom.part(of: $0, in: request.box) }
        var wanted = Exhibit.Request(Framing(within: request.box, page: reading.page, part: part))
        (wanted.fullSize, wanted.pageCount) = (reading.fullSize, reading.pageCount)
        (wanted.wantsPageAsText, wanted.password) = (reading.wantsPageAsText, request.password.password)
        do {
            let exhibit = try Exhibit.of(request.item, in: safe, wanted, decoder: decoder)
            let form: Form =
                switch exhibit.form {
                case .picture(let bitmap): .picture(request.painter.paint(bitmap, in: request.cells))
                case .text(let content): .text(content)
                case .playable: .playable
                }
            return LoadedItem(
                form: form, summary: summary(of: exhibit, reading), pageCount: exhibit.pageCount,
                fullSize: exhibit.fullSize,
                hasText: exhibit.kind == .pdf, motionStart: exhibit.motionStart)
        } catch {
            return LoadedItem(form: .failure(.describing(error)), pageCount: reading.pageCount)
        }
    }

    private static func summary(of exhibit: Exhibit, _ reading: Reading) -> String {
        let size = exhibit.kind == .pdf ? nil : exhibit.fullSize.map { "\($0.width)x\($0.height)" }
        let facts = [
            exhibit.kind.label, size, exhibit.pageCount.map { "page \(reading.page) of \($0)" },
            exhibit.milliseconds.map(clockTime(milliseconds:)),
        ]
        let remarks = [
            exhibit.isPartial ? "partly unreadable" : nil, exhibit.motionStart.map { _ in "with motion" },
            reading.zoom.isWhole ? nil : "zoom \(reading.zoom.factor)x",
        ]
        return ([facts.compactMap { $0 }.joined(separator: " ")] + remarks.compactMap { $0 }).joined(separator: ", ")
    }

    /// `place` is where text starts.
    func panel(in box: Box, place: Int = 0) -> Panel {
        switch form {
        case .picture(let painting):
            return .picture(painting)
        case .text(let content):
            do {
                let text = TextRows(content: content, width: box.size.width)
                return .rows(try text.rows(from: place, count: box.size.height).rows)
            } catch {
                return .note(PairSafeError.describing(error).message, in: box, style: .plain)
            }
        case .playable:
            return .note("Enter plays this \(summary.prefix { $0 != " " }).", in: box, style: .plain)
        case .failure(let error):
            return .note(
                error.message + (error.cause == .needsPassword ? " Enter asks for it." : ""), in: box, style: .plain)
        }
    }
}

extension ContentKind {
    var label: String {
        switch self {
        case .picture(let format): format.rawValue
        case .pdf: "PDF"
        case .office: "document"
        case .video: "video"
        case .sound: "sound"
        case .text: "text"
        case .unknown: "file"
        }
    }
}

/// Loads the exhibit that was last asked for, off the screen's thread, and gives up on any earlier one.
final class ItemLoader {
    private typealias Slot = Monitor<LoadedItem?>

    /// A HEIC of 200 million pixels takes most of this on a slow machine.
    private static let seconds: Int = 60

    private let safe: OpenSafe
    private let bell: WakeUpPipe
    private let delay: Duration
    private var current: (request: LoadedItem.Request, decoder: ConfinedDecoder, slot: Slot)?

    /// `delay` spares the work for items that a held key only passes over.
    init(safe: OpenSafe, bell: WakeUpPipe, delay: Duration = .zero) {
        self.safe = safe
        self.bell = bell
        self.delay = delay
    }

    deinit { current?.decoder.cancel() }

    /// Nil until it is loaded, when the bell rings.
    func loaded(for request: LoadedItem.Request) -> LoadedItem? {
        if let current, current.request == request { return current.slot.withLock { $0 } }
        current?.decoder.cancel()
        let (decoder, slot) = (ConfinedDecoder(seconds: Self.seconds), Slot(nil, on: SystemScheduler()))
        current = (request, decoder, slot)
        SystemScheduler().spawn("exhibit") { [safe, bell, delay] in
            SystemScheduler().sleep(for: delay)
            if decoder.isCancelled { return }
            let loaded = LoadedItem.load(request, from: safe, with: decoder)
            slot.withLock { $0 = loaded }
            bell.ring()
        }
        return nil
    }
}
