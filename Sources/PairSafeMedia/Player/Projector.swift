import CDecoders
import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// Plays video or sound in a confined child, which makes the sound itself and hands the frames back, for a window to show.
/// Letting go of it ends the child.
package final class Projector: Sendable {
    /// A hostile item may have chosen all of it.
    package struct Moment: Sendable {
        package let frame: Bitmap?
        package let milliseconds: Int
        package let length: Int
        package let isPaused: Bool
    }

    private enum Order: Int { case pause, play, seek }

    /// Frames are drawn by the processor, and cross two sockets.
    private static let largestFrame: Extent = Extent(1_600, 1_600)
    private static let socket: Int32 = 3
    private static let memory: Int = 4 << 30

    private let process: ConfinedProcess
    private let control: File

    /// `report` runs on a thread of its own. A failure is its last call.
    package init(
        _ content: any Content, within room: Extent, report: @escaping @Sendable (Result<Moment, PairSafeError>) -> Void
    ) throws {
        let box = room.shrunk(to: Self.largestFrame)
        let (input, output, sockets) = (try makePipe(), try makePipe(), try makeSocketPair())
        control = sockets.ours
        process = try ConfinedProcess(
            .decoder(), arguments: [DecoderJob.projector.rawValue] + Framing(within: box).arguments,
            confinement: Confinement(.player, time: nil, memory: Self.memory),
            descriptors: [input.reading, output.writing, nil, sockets.theirs])
        SystemScheduler().spawn("video's parts") { [input = input.writing, output = output.reading] in
            defer { withExtendedLifetime((input, output)) {} }
            _ = try? LastingDecoder.supply(content, to: BorrowedStream(input.descriptor), askedFrom: output.descriptor)
        }
        SystemScheduler().spawn("video's frames") { [control] in
            do {
                while true { report(.success(try Self.moment(from: control.descriptor, within: box))) }
            } catch {
                report(.failure(.describing(error)))
            }
        }
    }

    package func stop() { process.stop() }
    package func setPaused(_ isPaused: Bool) { give(isPaused ? .pause : .play) }
    package func seek(toThousandths share: Int) { give(.seek, share) }

    /// Never blocks: a child that has stopped listening loses the order.
    private func give(_ order: Order, _ value: Int = 0) {
        _ = [order.rawValue, value].withUnsafeBytes {
            send(control.descriptor, $0.baseAddress, $0.count, Int32(MSG_DONTWAIT | MSG_NOSIGNAL))
        }
    }

    /// A failure or 0, the position, the length, whether it is paused, a width and a height; then the pixels.
    private static func moment(from descriptor: Int32, within box: Extent) throws -> Moment {
        guard let numbers = readNumbers(6, from: descriptor), numbers.allSatisfy((0..<1 << 40).contains) else {
            throw PairSafeError.undecodable
        }
        let size = Extent(numbers[4], numbers[5])
        guard numbers[0] == 0, size.fits(in: box) else {
            throw DecodingFailure(inAnswer: UInt8(exactly: numbers[0])).explained
        }
        let frame = try Bitmap(size) { pixels in
            guard fill(.init(start: pixels, count: size.area * 3), from: descriptor) == size.area * 3 else {
                throw PairSafeError.undecodable
            }
        }
        return Moment(
            frame: size.area > 0 ? frame : nil, milliseconds: numbers[1], length: numbers[2], isPaused: numbers[3] != 0)
    }

    /// The child's side.
    static func serve(within box: Extent) throws {
        let stream = BorrowedStream(socket)
        do {
            try VideoFile.open(with: ["keep-open": "yes", "audio-fallback-to-null": "yes", "audio-display": "no"])
            var lastReport = Duration.zero
            while case let news = Int(video_file_wait(0.05)), news != VIDEO_FILE_ENDED {
                while stream.isReadable {
                    guard let order = readNumbers(2, from: socket) else { return }
                    obey(Order(rawValue: order[0]), order[1])
                }
                let frame = news == VIDEO_FILE_FRAME ? try? VideoFile.frame(within: box).bitmap : nil
                guard frame != nil || SystemScheduler().now > lastReport + .milliseconds(250) else { continue }
                lastReport = SystemScheduler().now
                let times = ["time-pos", "duration"].map { max(0, VideoFile.number($0, times: 1_000)) }
                let size = frame?.size ?? Extent(0, 0)
                try writeNumbers(
                    [0] + times + [video_file_says("pause", "yes") ? 1 : 0, size.width, size.height], to: stream)
                try frame?.withPixels { try stream.write(.init(start: $0, count: size.area * 3)) }
            }
            throw DecodingFailure.noFrame
        } catch let failure as DecodingFailure {
            try writeNumbers([Int(failure.rawValue), 0, 0, 0, 0, 0], to: stream)
        }
    }

    private static func obey(_ order: Order?, _ value: Int) {
        if order == .play, video_file_says("eof-reached", "yes") { video_file_command("seek 0 absolute") }
        switch order {
        case .pause, .play: video_file_command("set pause \(order == .pause ? "yes" : "no")")
        case .seek: video_file_command("seek \(Double(value) / 10) absolute-percent+exact")
        case nil: break
        }
    }
}
