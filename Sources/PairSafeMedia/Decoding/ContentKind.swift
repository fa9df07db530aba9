/// What an item holds, going by its first bytes and never by its name.
package enum ContentKind: Hashable, Sendable {
    case picture(PictureFormat)
    case pdf, office, video, sound, text, unknown

    /// How many bytes are looked at.
    package static let sampleSize: Int = 4_096

    private static let heifBrands: [String] = ["heic", "heix", "heim", "heis", "hevc", "mif1", "msf1", "avif", "avis"]

    /// What comes first in the zip of an office document.
    private static let officeParts: [String] = [
        "[Content_Types]", "_rels/", "docProps/", "customXml/", "word/", "xl/", "ppt/", "mimetype", "META-INF/manifest",
        "content.xml", "meta.xml", "styles.xml", "Configurations2/",
    ]

    package var isPictureOrVideo: Bool { if case .picture = self { true } else { self == .video } }

    package init(of sample: UnsafeRawBufferPointer) {
        let sample = UnsafeRawBufferPointer(rebasing: sample.prefix(Self.sampleSize))
        func has(_ bytes: [UInt8], at offset: Int = 0) -> Bool { sample.dropFirst(offset).starts(with: bytes) }
        func says(_ words: [String], at offset: Int = 0) -> Bool { words.contains { has(Array($0.utf8), at: offset) } }

        // Readers let a PDF start late, as one does that a careless server has sent.
        let isLatePDF =
            sample.offset(of: "%PDF-").map { $0 < 1_024 && sample.offset(of: " 0 obj", from: $0) != nil } == true
        if says(["PK\u{3}\u{4}"]) {
            self = says(Self.officeParts, at: 30) ? .office : .unknown
        } else if says(["%PDF-"]) || isLatePDF {
            self = .pdf
        } else if Self.isText(sample) {
            self = PictureFormat.isSVG(sample) ? .picture(.svg) : .text
        } else if let format = PictureFormat(of: sample) {
            self = .picture(format)
        } else if says(["RIFF"]) {
            let form: ContentKind = says(["WAVE"], at: 8) ? .sound : says(["AVI "], at: 8) ? .video : .unknown
            self = says(["WEBP"], at: 8) ? .picture(.webp) : form
        } else if says(["ftyp"], at: 4) {
            self = says(Self.heifBrands, at: 8) ? .picture(.heif) : says(["M4A ", "M4B "], at: 8) ? .sound : .video
        } else if says(["OggS"]) {
            self = says(["theora"], at: 29) || says(["fishead"], at: 28) ? .video : .sound
        } else if says(["ID3", "fLaC", "caff", "#!AMR"]) || says(["AIFF", "AIFC"], at: 8) || Self.isMPEGSound(sample) {
            self = .sound
        } else {
            // Matroska, an MPEG program stream, ASF and FLV; then old QuickTime, and an MPEG transport stream.
            let starts: [[UInt8]] = [
                [0x1a, 0x45, 0xdf, 0xa3], [0, 0, 1, 0xba], [0x30, 0x26, 0xb2], [70, 76, 86, 1],
            ]
            let isStream = [(0, 188), (4, 192)].contains { first, step in
                (0..<3).allSatisfy { has([0x47], at: first + $0 * step) }
            }
            let isVideo =
                starts.contains { has($0) } || says(["moov", "mdat", "wide", "free", "skip", "pnot"], at: 4) || isStream
            self = isVideo ? .video : .unknown
        }
    }

    /// Some control codes, and some bytes that are not UTF-8, are allowed: they are shown as escapes.
    private static func isText(_ sample: UnsafeRawBufferPointer) -> Bool {
        guard !sample.contains(0) else { return false }
        // No String is made of the sample, since nothing could wipe that.
        var (bytes, decoder, odd) = (sample.makeIterator(), UTF8(), 0)
        while case let next = decoder.decode(&bytes), next != .emptyInput {
            guard case .scalarValue(let scalar) = next else {
                odd += 1
                continue
            }
            if scalar.value < 0x20, !(0x07...0x0d).contains(scalar.value), scalar != "\u{1b}" { odd += 1 }
        }
        return odd * 4 <= sample.count
    }

    /// The frame header of MP3 or AAC. UTF-16 text starts with ff fe, which would pass for one.
    private static func isMPEGSound(_ sample: UnsafeRawBufferPointer) -> Bool {
        sample.count >= 2 && sample[0] == 0xff && (0xe2...0xfd).contains(sample[1])
    }
}
