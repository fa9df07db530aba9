import CDecoders
import CTextEncoding
import Glibc
import PairSafeSandbox
import PairSafeSystem

/// What a confined run of pairsafe is for. It is the first argument, and any others are a `Framing`.
enum DecoderJob: String {
    /// The formats that pairsafe's own libraries know; and the rest, which take heavy ones.
    case picture, rarePicture
    case glimpse, exif, video, projector, protectedPage, protectedText
    case text, office, archive, sidecar, rate, trial
}

/// The confined side of decoding. Most jobs read files, each after its length, and answer each in turn.
package enum DecoderProcess {
    /// Returns only if this process was not started as a decoder.
    package static func runIfAsked() {
        guard let (mustSeal, arguments) = Program.decoderRun else { return }
        guard let job = arguments.first.flatMap(DecoderJob.init) else { exit(EXIT_FAILURE) }
        if mustSeal { seal(for: job) }
        do { try run(job, Framing(arguments: Array(arguments.dropFirst()))) } catch { exit(EXIT_FAILURE) }
        // The libraries' threads may still be at work, and nothing of theirs needs saving.
        _exit(EXIT_SUCCESS)
    }

    private static func run(_ job: DecoderJob, _ framing: Framing?) throws {
        switch (job, framing) {
        case (.picture, let framing?), (.rarePicture, let framing?):
            try servePictures { file throws(DecodingFailure) in try Decoders.decode(file, framing) }
        case (.glimpse, let framing?):
            try servePictures { file throws(DecodingFailure) in
                try JPEGFile.glimpse(file.assumingMemoryBound(to: UInt8.self), framing)
            }
        case (.video, let framing?): try VideoFrame.serve(within: framing.box)
        case (.projector, let framing?): try Projector.serve(within: framing.box)
        case (.protectedPage, let framing?), (.protectedText, let framing?):
            try ProtectedPDF.serve(framing, asText: job == .protectedText)
        case (.exif, _): try serve { ContentInMemory(taking: $0.withBytes(FactsReader.answer)) }
        case (.text, _): try serve(DecodedText.answer)
        case (.office, _): try serve { $0.withBytes(OfficeDocument.answer) }
        case (.sidecar, _): try serve(SidecarTable.answer)
        case (.rate, _): try serve { ContentInMemory(taking: $0.withBytes(PassphraseRating.answer)) }
        case (.archive, _): try ArchiveWalk.serve()
        case (.trial, _): try ConfinementTrial.answer().withUnsafeBytes { try BorrowedStream.output.write($0) }
        case (_, nil): exit(EXIT_FAILURE)
        }
    }

    /// Nothing can be loaded afterwards, so whatever a file may need is loaded now.
    private static func seal(for job: DecoderJob) {
        switch job {
        case .picture, .exif: _ = heif_calls()
        case .rarePicture: _ = (raw_calls(), vips_file_load_library())
        case .video, .projector: _ = video_file_load_library()
        case .protectedPage, .protectedText: _ = protected_pdf_load_library()
        case .office, .archive: _ = archive_calls()
        case .text, .sidecar: text_load_converters()
        case .glimpse, .rate, .trial: break
        }
        do { try SystemCallFilter.sealed.apply() } catch { exit(Program.unsealedStatus) }
    }

    private static func serve(_ answer: (ContentInMemory) -> ContentInMemory) throws {
        while let file = readSized(from: STDIN_FILENO, limit: ConfinedDecoder.largestFile) {
            try ConfinedDecoder.send(answer(file), withLength: true, to: .output)
        }
    }

    private static func servePictures(_ decode: (UnsafeRawBufferPointer) throws(DecodingFailure) -> Picture) throws {
        while let file = readSized(from: STDIN_FILENO, limit: ConfinedDecoder.largestFile) {
            try DecoderAnswer.write(
                file.withBytes { bytes in Result { () throws(DecodingFailure) in try decode(bytes) } })
        }
    }
}
