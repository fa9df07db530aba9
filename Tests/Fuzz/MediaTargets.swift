import CFuse
import Glibc
import PairSafeSystem

@testable import PairSafeBrowsing
@testable import PairSafeCommand
@testable import PairSafeMedia
@testable import PairSafeSandbox

/// What items, children and the kernel hand to the media code.
extension Target {
    static func media() throws -> [Target] { try [decoder(), content(), player(), fuse(), derived()] }

    /// What a child that an item has taken over may answer: ours, poppler's programs or tesseract.
    private static func decoder() -> Target {
        let box = Extent(8, 8)
        let picture = Picture(bitmap: Bitmap(Extent(2, 1)) { _ in }, fullSize: Extent(20, 10))
        let seeds = [
            DecoderAnswer.header(for: .success(picture)).withUnsafeBytes { Array($0) } + filler(6),
            bytes("P6\n2 1\n255\n") + filler(6), bytes("Title: x\nPages:   3\n"),
            bytes("4\t1\t1\t1\t1\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t0\t0\t9\t9\t95.5\tword\n"),
        ]
        return Target(name: "decoder", seeds: seeds) { input in
            input.withUnsafeBytes { answer in
                var rest = answer
                let pictures = (0..<3).compactMap { _ in try? DecoderAnswer.take(from: &rest, within: box).get() }
                let bitmaps = pictures.map(\.bitmap) + [Bitmap.fromPixmap(answer, within: box)].compactMap { $0 }
                check(bitmaps.allSatisfy { $0.size.fits(in: box) && $0.size.area > 0 }, "a picture fits its box")
                check(PDFDocument.pageCount(in: answer) ?? 1 >= 1, "a document has a page")
                _ = PDFDocument.pagesWithScans(in: answer)
                _ = TextRecogniser.lines(inTable: answer)
            }
        }
    }

    /// An item's bytes: telling its kind, and reading it as text.
    private static func content() -> Target {
        let text = "Crème ﬁne\r\n서울 \u{fdfa}"
        let seeds = [
            bytes(text), [0xff, 0xfe] + Array(text.utf16).withUnsafeBytes { Array($0) }, [0x63, 0xe9, 0x80],
            bytes("RIFF\0\0\0\0WEBP"), bytes("\0\0\0\u{18}ftypheic"),
        ]
        return Target(name: "content", seeds: seeds) { input in
            _ = input.withUnsafeBytes { ContentKind(of: $0) }
            check(input.withUnsafeBytes(Decoders.startOfMotion) ?? 0 <= input.count, "a clip starts inside its photo")
            let file = ContentInMemory(taking: input)
            _ = DecodedText(answer: file)
            guard let decoded = DecodedText(answer: DecodedText.answer(for: file)) else { return }
            let payload = ItemText(condensing: [decoded.text]).payload
            check(String(validating: payload, as: UTF8.self) != nil, "extracted text is UTF-8")
            check(ItemText(record: ContentInMemory(taking: payload)) != nil, "its record reads back")
        }
    }

    private static func player() -> Target {
        let seeds = [
            "\u{1b}[0;0f\u{1b}[48;5;196m▄\u{1b}[0m", #"{"event":"property-change","name":"time-pos","data":1.5}"#,
        ]
        let allowed = Set("\u{1b}[0123456789:;mH▄".utf8)
        return Target(name: "player", seeds: seeds.map(bytes)) { input in
            var (picture, playback) = (BlockPicture(size: (columns: 4, rows: 3)), Playback())
            picture.receive(input)
            check(picture.takeChanges().joined().allSatisfy(allowed.contains), "only colours and blocks are drawn")
            for line in input.split(separator: 0x0a) { playback.receive(line) }
            check([playback.position, playback.duration].allSatisfy { (0..<1e9).contains($0 ?? 0) }, "times are sane")
        }
    }

    private static func fuse() throws -> Target {
        let requests = [FUSE_INIT, FUSE_LOOKUP, FUSE_OPENDIR, FUSE_READDIR, FUSE_READ, FUSE_RELEASEDIR].map { code in
            var (header, body) = (fuse_in_header(), fuse_read_in())
            (header.opcode, header.nodeid, body.fh, body.size) = (code.rawValue, Node.rootNumber, 1, 4096)
            return withUnsafeBytes(of: header) { Array($0) } + withUnsafeBytes(of: body) { Array($0) }
        }
        return Target(name: "fuse", seeds: [packed(requests)]) { input in
            let server = FuseServer(device: try File.null(), tree: OneFile())
            for request in unpacked(input) { request.withUnsafeBytes { server.answer($0) } }
        }
    }

    /// The partner's `text` and `looks` records, and what is done with them.
    private static func derived() throws -> Target {
        let picture = Picture(bitmap: Bitmap(Extent(2, 1)) { $0[0] = 255 }, fullSize: Extent(200, 100))
        guard let own = Looks(of: picture) else { throw Refused() }
        let seeds = [[0] + bytes("a ca-\nfé\nby 東 京") + TextStamp().bytes, own.payload]
        return Target(name: "derived", seeds: seeds) { input in
            let record = ContentInMemory(taking: input)
            if let looks = Looks(record: record) {
                check(looks.payload == input && looks.distance(to: looks) == 0, "looks read back, and match themselves")
                _ = (looks.hash, looks.isFlat, looks.distance(to: own))
            }
            guard let text = ItemText(record: record) else { return }
            check(text.payload == input, "a text reads back")
            for word in [bytes("e"), Array(input.suffix(3))] {
                let context = SearchTerms([word])?.context(inName: [], text: text) ?? ""
                check(context.unicodeScalars.count <= 102, "a context is one short line")
            }
        }
    }
}

private final class OneFile: FileTree {
    let isRevoked: Bool = false
    private let file: Node = Node(number: 2, size: 5, modified: -1)

    func node(_ number: UInt64) throws(SystemError) -> Node {
        guard number <= file.number else { throw .noSuchNode }
        return number == file.number ? file : Node(number: number, size: nil, modified: 0)
    }

    func node(named name: [UInt8], in folder: UInt64) -> Node { file }
    func entries(of folder: UInt64) -> [FolderEntry] { [FolderEntry(name: bytes("letter"), node: file)] }
    func open(_ file: UInt64) {}

    func read(_ file: UInt64, into buffer: UnsafeMutableRawBufferPointer, at offset: Int) -> Int {
        check(offset >= 0, "an offset is not negative")
        return ContentInMemory(taking: bytes("hello")).read(into: buffer, at: offset)
    }
}
