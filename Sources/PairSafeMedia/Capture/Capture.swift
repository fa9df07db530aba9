import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// Takes a photo or a video with a confined ffmpeg, whose output goes through a pipe into the safe.
package struct Capture: Sendable {
    package enum Kind: Equatable, Sendable {
        case photo
        case video(seconds: Double)
    }

    package static let shortestVideo: Double = 0.1
    package static let usualVideo: Double = 10
    package static let longestVideo: Double = 60
    /// How long `still` may take.
    package static let longestStill: Duration = .seconds(8)
    package static let usualInput: String = Camera.usual.path

    private static let syntheticPrefix: String = "lavfi:"
    /// A camera's first frames are dark, until it has found its exposure.
    private static let warmUpSeconds: Double = 0.5
    private static let spareTime: Duration = .seconds(30)
    private static let memory: Int = 2 << 30

    private let program: Program
    private let kind: Kind
    private let inputOptions: [String]
    private let devices: [String]

    /// `input` is a Video4Linux device, or `lavfi:` and one of ffmpeg's generated sources.
    package init(_ kind: Kind, from input: String) throws(PairSafeError) {
        program = try Program("ffmpeg", from: .ffmpeg)
        self.kind = kind
        if input.hasPrefix(Self.syntheticPrefix) {
            (inputOptions, devices) = (["-f", "lavfi", "-i", String(input.dropFirst(Self.syntheticPrefix.count))], [])
            return
        }
        // The child may write to what it is given here, so that must not be a file or a folder.
        var status = stat()
        guard input.hasPrefix("/"), stat(input, &status) == 0, status.st_mode & S_IFMT == S_IFCHR else {
            throw PairSafeError(
                .failed, "no-camera", "There is no camera at \(input). Choose one with --input, as in /dev/video1.")
        }
        (inputOptions, devices) = (["-f", "v4l2", "-i", input], [input])
    }

    /// False for what can never be an input, whichever cameras are plugged in.
    package static func mayName(_ input: String) -> Bool { input.hasPrefix("/") || input.hasPrefix(syntheticPrefix) }

    /// As in `capture/photo-20261225-143005.jpg`, by the local time.
    package var usualName: [UInt8] {
        var (now, parts, stamp) = (time(nil), tm(), [CChar](repeating: 0, count: 32))
        localtime_r(&now, &parts)
        let length = strftime(&stamp, stamp.count, "%Y%m%d-%H%M%S", &parts)
        let (start, end) = kind == .photo ? ("capture/photo-", ".jpg") : ("capture/video-", ".mp4")
        return Array(start.utf8) + stamp.prefix(length).map { UInt8(bitPattern: $0) } + end.utf8
    }

    /// Adds nothing unless ffmpeg gets to its end. The camera is let go of before this returns.
    package func record(into safe: OpenSafe, named name: [UInt8]) async throws -> AddReport {
        let (process, content, complaints) = try start()
        defer { process.stop() }
        safe.whenLocked { [weak process] in process?.stop() }
        let hasContent = Monitor(false, on: SystemScheduler())
        return try await safe.add(named: name) { buffer, isCancelled in
            let count = try content.readSome(into: buffer, unless: isCancelled)
            if count > 0 {
                hasContent.withLock { $0 = true }
            } else if process.wait() != .exited(0) || !hasContent.withLock({ $0 }), !isCancelled() {
                let cause = cause(of: process.wait(), saying: complaints, afterContent: hasContent.withLock { $0 })
                throw PairSafeError(.failed, "capture-failed", "Nothing was added. " + cause)
            }
            return count
        }
    }

    /// A photo of at most `limit` bytes, in memory alone. Blocks.
    package func still(limit: Int) throws -> ContentInMemory {
        let (process, content, complaints) = try start(within: Self.longestStill)
        defer { process.stop() }
        let picture = withExtendedLifetime(content) {
            ContentInMemory(capacity: limit + 1) { fill($0, from: content.descriptor) }
        }
        guard picture.size <= limit else {
            throw PairSafeError(.failed, "capture-failed", "The picture is larger than \(limit >> 20) MiB.")
        }
        if process.wait() == .exited(0), picture.size > 0 { return picture }
        throw PairSafeError(
            .failed, "capture-failed", cause(of: process.wait(), saying: complaints, afterContent: picture.size > 0))
    }

    static var lackOfEncoder: PairSafeError {
        PairSafeError(
            .failed, "capture-failed",
            "This ffmpeg has no libx264, which videos need. \(OptionalPart.videoCodecs.remedy)")
    }

    /// Whether ffmpeg lists the encoder that videos need. Blocks.
    static func canEncodeVideo(with ffmpeg: Program) throws -> Bool {
        try ConfinedDecoder().run(ffmpeg, ["-hide_banner", "-encoders"], on: [], limit: 1 << 20).withBytes { list in
            list.split(separator: UInt8(ascii: " ")).contains { $0.elementsEqual("libx264".utf8) }
        }
    }

    private func cause(of ending: ConfinedProcess.Ending, saying complaints: ChildOutput, afterContent: Bool) -> String
    {
        if let failure = program.failureToStart(judgingBy: ending) { return failure.message }
        if kind != .photo, (try? Self.canEncodeVideo(with: program)) == false {
            return Self.lackOfEncoder.message
        }
        let reason = complaints.lastLine ?? (ending == .outOfTime ? "it took too long" : "no picture came")
        guard let device = devices.first, !afterContent else { return "ffmpeg could not capture (\(reason))." }
        let fault =
            Camera(path: device).fault
            ?? "The camera \(device) does not stream (\(reason)). Close other programs that use it, and check its switch."
        return fault + " --input chooses another."
    }

    private func start(within time: Duration? = nil) throws(PairSafeError) -> (
        ConfinedProcess, content: File, complaints: ChildOutput
    ) {
        let (content, complaints) = (try makePipe(), try makePipe())
        let seconds = if case .video(let seconds) = kind { seconds } else { Self.warmUpSeconds }
        let process = try ConfinedProcess(
            program, arguments: ["-nostdin", "-loglevel", "error"] + inputOptions + outputOptions + ["pipe:1"],
            confinement: Confinement(
                .camera(devices: devices), time: time ?? .seconds(seconds) + Self.spareTime, memory: Self.memory),
            descriptors: [nil, content.writing, complaints.writing])
        return (process, content.reading, ChildOutput(reading: complaints.reading))
    }

    private var outputOptions: [String] {
        switch kind {
        case .photo:
            [
                "-ss", devices.isEmpty ? "0" : "\(Self.warmUpSeconds)", "-frames:v", "1", "-c:v", "mjpeg", "-q:v", "2",
                "-f", "image2pipe",
            ]
        case .video(let seconds):
            // An ordinary MP4 is finished by seeking back to its start, which a pipe cannot do.
            [
                "-t", "\(seconds)", "-vf", "crop=trunc(iw/2)*2:trunc(ih/2)*2", "-c:v", "libx264", "-preset", "veryfast",
                "-pix_fmt", "yuv420p", "-g", "60", "-movflags", "frag_keyframe+empty_moov", "-f", "mp4",
            ]
        }
    }
}
