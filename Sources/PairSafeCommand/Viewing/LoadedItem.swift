import PairSafe
import PairSafeMedia
import PairSafeSystem

/// One item, or one page of it, ready to be shown.
struct LoadedItem: Sendable {
    struct Request: Equatable, Sendable {
        let item: Item
        let cells: Extent
        let painter: Painter
        var page: Int = 1
        var pageCount: Int?
        var wantsPageAsText: Bool = false

        /// Finding out the number of pages changes nothing that is shown.
        static func == (one: Request, other: Request) -> Bool {
            (one.item, one.cells, one.painter, one.page, one.wantsPageAsText)
                == (other.item, other.cells, other.painter, other.page, other.wantsPageAsText)
        }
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

    /// Blocks.
    static func load(_ request: Request, from safe: OpenSafe, with decoder: ConfinedDecoder) -> LoadedItem {
        do {
            let content = try safe.reader(of: request.item)
            let kind = try content.kind()
            switch kind {
            case .picture: return try picture(in: content, kind: kind, request, decoder)
            case .pdf: return try page(of: PDFDocument(content, decoder: decoder), request)
            case .text: return LoadedItem(form: .text(content), summary: kind.label)
            case .video, .sound: return LoadedItem(form: .playable, summary: kind.label)
            case .unknown:
                throw PairSafeError(
                    .failed, "unknown-kind", "It is not a picture, PDF, text, video or sound known here.")
            }
        } catch {
            return LoadedItem(form: .failure(.describing(error)), pageCount: request.pageCount)
        }
    }

    private static func picture(
        in content: any Content, kind: ContentKind, _ request: Request, _ decoder: ConfinedDecoder
    ) throws -> LoadedItem {
        let picture = try decoder.picture(in: content, within: request.painter.resolution(for: request.cells))
        return LoadedItem(
            form: .picture(request.painter.paint(picture.bitmap, in: request.cells)),
            summary: "\(kind.label) \(picture.fullSize.width)x\(picture.fullSize.height)"
                + (picture.isPartial ? ", partly unreadable" : ""))
    }

    private static func page(of document: PDFDocument, _ request: Request) throws -> LoadedItem {
        let (count, painter) = (try request.pageCount ?? document.pageCount(), request.painter)
        let form: Form
        if request.wantsPageAsText {
            form = .text(try document.text(ofPage: request.page))
        } else {
            let bitmap = try document.picture(ofPage: request.page, within: painter.resolution(for: request.cells))
            form = .picture(painter.paint(bitmap, in: request.cells))
        }
        return LoadedItem(form: form, summary: "PDF page \(request.page) of \(count)", pageCount: count)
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
            return .note("Enter plays this \(summary).", in: box, style: .plain)
        case .failure(let error):
            return .note(error.message, in: box, style: .plain)
        }
    }
}

extension ContentKind {
    var label: String {
        switch self {
        case .picture(let format): format.rawValue
        case .pdf: "PDF"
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
        let (decoder, slot) = (ConfinedDecoder(), Slot(nil, on: SystemScheduler()))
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
