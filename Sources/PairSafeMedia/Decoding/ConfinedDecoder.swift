import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// Runs decoders in confined children, which get content through one pipe and answer through another. Calls block.
package final class ConfinedDecoder: Sendable {
    package enum Priority: Sendable { case normal, low }

    private struct State {
        var children: [ConfinedProcess] = []
        var isCancelled: Bool = false
    }

    package static let largestFile: Int = 256 << 20
    private static let usualMemory: Int = 1 << 30
    /// libheif, LibRaw and libjxl hold a whole picture several times over.
    private static let mostMemory: Int = 3 << 30
    private static let partSize: Int = 256 << 10

    private let priority: Priority
    let seconds: Int
    private let state: Monitor<State> = Monitor(State(), on: SystemScheduler())

    /// `seconds` is the limit for each child.
    package init(priority: Priority = .normal, seconds: Int = 20) {
        self.priority = priority
        self.seconds = seconds
    }

    package var isCancelled: Bool { state.withLock { $0.isCancelled } }

    /// Kills what is running, and makes every later call throw. Never blocks.
    package func cancel() {
        state.withLock { state in
            state.isCancelled = true
            for child in state.children { child.stop() }
        }
    }

    /// Content of no known kind is tried with libvips.
    package func picture(in content: any Content, _ framing: Framing) throws -> Picture {
        let format: PictureFormat? = if case .picture(let format) = try content.kind() { format } else { nil }
        let job: DecoderJob = format?.isRare == false ? .picture : .rarePicture
        let answer = try run(
            .decoder(), [job.rawValue] + framing.arguments, on: [content], withLengths: true,
            memory: job == .rarePicture || format == .heif ? Self.mostMemory : Self.usualMemory,
            limit: DecoderAnswer.limit(for: framing.box))
        return try DecoderAnswer.picture(in: answer, within: framing.box)
    }

    /// One result for each file, all from one child.
    func pictures(in files: [any Content], within box: Extent, job: DecoderJob) throws -> [Result<
        Picture, DecodingFailure
    >] {
        let answers = try run(
            .decoder(), [job.rawValue] + Framing(within: box).arguments, on: files, withLengths: true,
            limit: files.count * DecoderAnswer.limit(for: box))
        return answers.withBytes { bytes in
            var rest = bytes
            return files.map { _ in DecoderAnswer.take(from: &rest, within: box) }
        }
    }

    static func checkSize(of file: any Content) throws {
        guard file.size > largestFile else { return }
        throw PairSafeError(.failed, "too-large", "It is larger than the limit of \(largestFile >> 20) MiB.")
    }

    /// Returns the program's standard output. A program that writes more than `limit` bytes has failed.
    func run(
        _ program: Program, _ arguments: [String], on files: [any Content], withLengths: Bool = false,
        errors: File? = nil, memory: Int = usualMemory, limit: Int
    ) throws -> ContentInMemory {
        try files.forEach(Self.checkSize)
        let readingFailure = Monitor<(any Error)?>(nil, on: SystemScheduler())
        let (child, output) = try start(program, arguments, others: [errors], memory: memory) { input in
            SystemScheduler().spawn("feeding") {
                do {
                    for file in files {
                        try Self.send(file, withLength: withLengths, to: BorrowedStream(input.descriptor))
                    }
                } catch {
                    // A child may stop reading whenever it likes.
                    if !(error is SystemError) { readingFailure.withLock { $0 = error } }
                }
            }
        }
        let answer = withExtendedLifetime(output) {
            ContentInMemory(capacity: limit + 1) { fill($0, from: output.descriptor) }
        }
        if answer.size > limit { child.stop() }
        let failure = awaitFailure(of: child, running: program)
        if let failure = readingFailure.withLock({ $0 }) ?? failure { throw failure }
        guard answer.size <= limit else { throw PairSafeError.undecodable }
        return answer
    }

    /// Waits for the child's end. Nil if that was a good one.
    func awaitFailure(of child: ConfinedProcess, running program: Program) -> PairSafeError? {
        let ending = child.wait()
        state.withLock { $0.children.removeAll { $0 === child } }
        if isCancelled { return PairSafeError(.cancelled, "cancelled", "Decoding was stopped.") }
        if ending == .outOfTime {
            return PairSafeError(.failed, "too-slow", "Decoding was stopped at the limit of \(seconds) seconds.")
        }
        return program.failureToStart(judgingBy: ending) ?? (ending == .exited(0) ? nil : .undecodable)
    }

    /// The child's ends of the pipes are closed here on return, and its input once `feed` has let go of that.
    /// `others` become its descriptors from 2 on.
    func start(
        _ program: Program, _ arguments: [String], others: [File?] = [], memory: Int = usualMemory, feed: (File) -> Void
    ) throws -> (
        ConfinedProcess, output: File
    ) {
        let (input, output) = (try makePipe(), try makePipe())
        let ends = Monitor<[File?]>([input.reading, output.writing] + others, on: SystemScheduler())
        defer { ends.withLock { $0 = [] } }
        let confinement = Confinement(.decoder, time: .seconds(seconds), memory: memory)
        let child = try atPriority {
            try ConfinedProcess(
                program, arguments: arguments, confinement: confinement, descriptors: ends.withLock { $0 })
        }
        state.withLock { state in
            state.children.append(child)
            if state.isCancelled { child.stop() }
        }
        feed(input.writing)
        return (child, output.reading)
    }

    /// A child inherits the niceness of the thread that starts it. A thread that reads the safe must keep its own,
    /// since it takes locks that the heartbeat needs.
    private func atPriority(_ launch: @escaping @Sendable () throws -> ConfinedProcess) throws -> ConfinedProcess {
        guard priority == .low else { return try launch() }
        let result = Monitor<Result<ConfinedProcess, any Error>?>(nil, on: SystemScheduler())
        SystemScheduler().spawn("launching") {
            _ = setpriority(Int32(PRIO_PROCESS.rawValue), 0, 19)
            let launched = Result(catching: launch)
            result.update { $0 = launched }
        }
        return try result.wait { $0 }.get()
    }

    static func send(_ file: any Content, withLength: Bool, to child: BorrowedStream) throws {
        if withLength { try writeNumbers([file.size], to: child) }
        for offset in stride(from: 0, to: file.size, by: partSize) {
            try file.withBytes(at: offset, count: min(partSize, file.size - offset)) { try child.write($0) }
        }
    }
}
