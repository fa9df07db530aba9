import CDecoders
import PairSafeSystem

/// One picture from early in a video.
package enum VideoFrame {
    /// Blocks.
    package static func of(_ content: any Content, within box: Extent, decoder: ConfinedDecoder) throws -> Picture {
        let child = LastingDecoder(decoder, job: .video, Framing(within: box))
        return try DecoderAnswer.picture(
            in: child.answer(about: content, limit: DecoderAnswer.limit(for: box)), within: box)
    }

    /// The child's side.
    static func serve(within box: Extent) throws {
        let result = Result { () throws(DecodingFailure) in
            try VideoFile.open(with: [
                "pause": "yes", "aid": "no", "start": "10%", "hr-seek": "no", "vd-lavc-threads": "1",
                "demuxer-readahead-secs": "0",
            ])
            while case let news = Int(video_file_wait(0.1)), news != VIDEO_FILE_FRAME {
                if news == VIDEO_FILE_ENDED { throw .noFrame }
            }
            return try VideoFile.frame(within: box)
        }
        // mpv's reader may still be asking, and from here on must stay out of the pipe.
        VideoFile.reading.withLock { $0 = nil }
        let area = (try? result.get())?.bitmap.size.area ?? 0
        try writeNumbers([0, 0, DecoderAnswer.headerSize + area * 3], to: .output)
        try DecoderAnswer.write(result)
    }
}
