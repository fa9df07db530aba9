import PairSafeMedia
import Testing

@Suite struct ContentKindTests {
    private static let samples: [(String, ContentKind)] = [
        ("\0\0\0\u{18}ftypheic", .picture(.heif)), ("\0\0\0\u{18}ftypisom", .video), ("\0\0\0\u{18}ftypM4A ", .sound),
        ("RIFF\0\0\0\0WEBP", .picture(.webp)), ("RIFF\0\0\0\0WAVE", .sound), ("RIFF\0\0\0\0AVI ", .video),
        ("ID3\u{4}\0", .sound), ("OggS\0", .sound), ("%PDF-1.7", .pdf), ("\0", .unknown),
        ("GIF89a is a format", .text), ("ID3 tags to fix", .text), ("\u{1b}[31mred", .text), ("", .text),
        ("II*\0\u{8}\0", .picture(.tiff)), ("MM\0+\0", .picture(.tiff)), ("\0\0\0\u{18}ftypcrx ", .picture(.raw)),
        ("\0\0\0\u{c}JXL \r\n", .picture(.jpegXL)), ("BM6\0\0\0\0\0\0\06\0\0\0(\0\0\0", .picture(.bmp)),
        ("BMW service", .text),
        ("\r\n%PDF-1.5\n4 0 obj", .pdf), ("It starts with %PDF-1.5", .text), ("<svg/>", .picture(.svg)),
        ("<html><svg/>", .text),
        ("PK\u{3}\u{4}" + String(repeating: "\0", count: 26) + "word/a.xml", .office),
        ("PK\u{3}\u{4}\0%PDF-1.5 1 0 obj", .unknown),
    ]

    @Test(arguments: samples)
    func theFirstBytesDecide(start: String, kind: ContentKind) {
        #expect(Array(start.utf8).withUnsafeBytes { ContentKind(of: $0) } == kind)
    }
}
