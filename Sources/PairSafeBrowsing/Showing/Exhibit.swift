import PairSafe
import PairSafeMedia

/// One item, or one page or part of it, decoded for any front end to show.
package struct Exhibit: Sendable {
    package struct Request: Sendable {
        /// Its box and part are those of the item as people have turned it.
        package let framing: Framing
        /// Of the whole, turned. A part needs it.
        package var fullSize: Extent?
        package var pageCount: Int?
        package var wantsPageAsText: Bool = false
        package var password: Passphrase?
        /// Nobody sees it yet, so the log does not call it read.
        package var isAhead: Bool = false

        package init(_ framing: Framing) { self.framing = framing }
    }

    package enum Form: Sendable {
        case picture(Bitmap)
        case text(any Content)
        case playable
    }

    /// A longer text is shown as it is, a screen at a time.
    private static let longestDecoded: Int = 16 << 20

    package let form: Form
    package let kind: ContentKind
    /// Of a picture or a page, turned.
    package var fullSize: Extent?
    /// Nil unless it has pages.
    package var pageCount: Int?
    package var isPartial: Bool = false
    /// Where in the item the clip of a motion photo starts.
    package var motionStart: Int?
    /// Of a video, if that is recorded.
    package var milliseconds: Int?

    /// Blocks.
    package static func of(_ item: Item, in safe: OpenSafe, _ request: Request, decoder: ConfinedDecoder) throws
        -> Exhibit
    {
        let content = try safe.reader(of: item, isForThumbnail: request.isAhead)
        let (kind, framing) = (try content.kind(), unturned(request, by: item.orientation))
        switch kind {
        case .picture:
            return Exhibit(try decoder.picture(in: content, framing), of: item, kind: kind)
        case .pdf:
            var exhibit = try page(of: content, item, request, framing, decoder)
            exhibit.pageCount =
                try exhibit.pageCount ?? request.pageCount ?? PDFDocument(content, decoder: decoder).pageCount()
            return exhibit
        case .office:
            return Exhibit(form: .text(try OfficeDocument.text(of: content, decoder: decoder).text), kind: kind)
        case .text:
            return Exhibit(form: .text(try decoded(content, decoder)), kind: kind)
        case .video, .sound:
            let length = FactsReader(of: safe, decoder: decoder).recorded(of: item).map { Int($0.milliseconds) }
            return Exhibit(form: .playable, kind: kind, milliseconds: length == 0 ? nil : length)
        case .unknown:
            if try DecodedText.isText(content, DecodedText.source(in: decoder)) {
                return Exhibit(form: .text(try decoded(content, decoder)), kind: .text)
            }
            guard let picture = try? decoder.picture(in: content, framing) else { throw PairSafeError.unknownKind }
            return Exhibit(picture, of: item, kind: kind)
        }
    }

    private static func page(
        of content: any Content, _ item: Item, _ request: Request, _ framing: Framing, _ decoder: ConfinedDecoder
    ) throws -> Exhibit {
        guard let password = request.password else {
            let document = PDFDocument(content, decoder: decoder)
            if request.wantsPageAsText {
                return Exhibit(form: .text(try document.text(ofPage: framing.page)), kind: .pdf)
            }
            return Exhibit(try document.picture(framing), of: item, kind: .pdf)
        }
        let document = ProtectedPDF(content, password: password, decoder: decoder)
        if request.wantsPageAsText { return Exhibit(form: .text(try document.text(ofPage: framing.page)), kind: .pdf) }
        let picture = try document.picture(framing)
        var exhibit = Exhibit(picture, of: item, kind: .pdf)
        exhibit.pageCount = picture.pageCount
        return exhibit
    }

    /// UTF-8 is shown as it is, so that a stray byte appears as an escape and does not garble the rest.
    private static func decoded(_ content: any Content, _ decoder: ConfinedDecoder) throws -> any Content {
        guard content.size <= longestDecoded else { return content }
        let file = try ContentInMemory(capacity: content.size) { try content.read(into: $0, at: 0) }
        let isUTF8 = file.withBytes { bytes in
            !bytes.contains(0)
                && (bytes.allSatisfy { $0 < 0x80 }
                    || bytes.indices.contains { bytes[$0] >= 0xc2 && bytes.scalar(at: $0).length > 1 })
        }
        return try isUTF8 ? content : DecodedText.source(in: decoder)(file)?.text ?? content
    }

    private static func unturned(_ request: Request, by turn: Orientation) -> Framing {
        let part = request.fullSize.flatMap {
            request.framing.part?.kept(inside: $0).asStored(in: turn.applied(to: $0), shown: turn)
        }
        return Framing(within: turn.applied(to: request.framing.box), page: request.framing.page, part: part)
    }
}

extension Exhibit {
    fileprivate init(_ picture: Picture, of item: Item, kind: ContentKind) {
        self.init(
            form: .picture(picture.bitmap.turned(item.orientation)), kind: picture.isRaw ? .picture(.raw) : kind,
            fullSize: item.orientation.applied(to: picture.fullSize),
            pageCount: picture.pageCount > 1 ? picture.pageCount : nil,
            isPartial: picture.isPartial, motionStart: picture.motionStart)
    }
}
