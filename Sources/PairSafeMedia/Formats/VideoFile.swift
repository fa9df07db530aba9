import CDecoders
import Glibc
import PairSafeSystem

/// The one video of a confined child, through libmpv. Its parts are asked for as `LastingDecoder.answer(about:)` expects.
enum VideoFile {
    private static let options: KeyValuePairs<String, String> = [
        "vo": "libmpv", "sid": "no", "cache": "no", "osd-level": "0",
        // An item is one piece of media, never a pointer to others, and no script runs.
        "demuxer": "lavf", "access-references": "no", "autoload-files": "no", "ytdl": "no", "load-scripts": "no",
        "osc": "no", "load-stats-overlay": "no", "load-osd-console": "no", "load-auto-profiles": "no",
        // Drawing into memory does neither of these right, so they are done here.
        "video-rotate": "no", "sws-allow-zimg": "no", "sws-scaler": "area",
    ]

    /// The file's size, and nil once the pipe is needed for something else.
    static let reading: Monitor<Int?> = Monitor(nil, on: SystemScheduler())

    static func open(with more: KeyValuePairs<String, String>) throws(DecodingFailure) {
        guard let size = readNumbers(1, from: STDIN_FILENO)?[0] else { throw .malformed }
        guard video_file_load_library() else { throw .needsLibmpv }
        reading.withLock { $0 = size }
        let texts: [String] = (Array(options) + more).flatMap { [$0.key, $0.value] }
        let words: [UnsafePointer<CChar>?] = texts.map { UnsafePointer(strdup($0)) } + [nil]
        guard video_file_open(Int64(size), { VideoFile.read(into: $0, count: $1, at: $2) }, words) else {
            throw .malformed
        }
    }

    static func number(_ property: String, times scale: Double = 1) -> Int {
        Int(exactly: (video_file_number(property) * scale).rounded()) ?? 0
    }

    /// The frame that is due.
    static func frame(within box: Extent) throws(DecodingFailure) -> Picture {
        let stored = StoredPicture(
            size: try StoredPicture.checkedSize(
                number("video-params/dw"), number("video-params/dh"), limit: StoredPicture.mostPixels),
            orientation: Orientation(quarterTurns: number("current-tracks/video/demux-rotation") / 90), colours: colours
        ) { _, size throws(DecodingFailure) in (try draw(size), false) }
        return try stored.picture(Framing(within: box))
    }

    private static func read(into buffer: UnsafeMutablePointer<CChar>?, count: UInt64, at offset: Int64) -> Int64 {
        reading.withLock { size in
            let count = min(Int(clamping: count), (size ?? 0) - Int(offset), LastingDecoder.largestPart)
            guard count > 0, (try? writeNumbers([Int(offset), count], to: .output)) != nil else { return -1 }
            return Int64(fill(UnsafeMutableRawBufferPointer(start: buffer, count: count), from: STDIN_FILENO))
        }
    }

    private static var colours: ColourSpace {
        let primaries = ["bt.2020": ColourSpace.bt2020, "display-p3": ColourSpace.displayP3]
        let ranges: [String: HighRange] = ["pq": .perceptual, "hlg": .hybrid]
        return .coded(
            primaries: primaries.first { video_file_says("video-params/primaries", $0.key) }?.value ?? 1,
            transfer: ranges.first { video_file_says("video-params/gamma", $0.key) }?.value.rawValue ?? 1)
    }

    private static func draw(_ size: Extent) throws(DecodingFailure) -> Bitmap {
        // mpv wants each row to start at a multiple of 64, and of the size of a pixel.
        let stride = (size.width + 63) / 64 * 64 * 3
        let rows = UnsafeMutableRawPointer.allocate(byteCount: stride * size.height, alignment: 64)
        defer { rows.deallocate() }
        let start = rows.initializeMemory(as: UInt8.self, repeating: 0, count: stride * size.height)
        guard video_file_draw(Int32(size.width), Int32(size.height), stride, start) else { throw .noFrame }
        return PixelPlane(start: start, size: size, stride: stride).shrunk(to: size)
    }
}
