import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// One confined child that answers file after file, for work that costs less than starting a child. Calls block.
final class LastingDecoder {
    private typealias Running = (child: ConfinedProcess, input: File, output: File, retires: Duration)

    static let largestPart: Int = 1 << 20

    private let decoder: ConfinedDecoder
    private let program: Program
    private let arguments: [String]
    private var running: Running?

    init(_ decoder: ConfinedDecoder, running program: Program, _ arguments: [String]) {
        (self.decoder, self.program, self.arguments) = (decoder, program, arguments)
    }

    convenience init(_ decoder: ConfinedDecoder, job: DecoderJob, _ framing: Framing? = nil) {
        self.init(decoder, running: .decoder(), [job.rawValue] + (framing?.arguments ?? []))
    }

    deinit { stop() }

    /// An answer comes after its length. One of more than `limit` bytes is a failure.
    func answer(to file: any Content, limit: Int) throws -> ContentInMemory {
        try converse { input, output in
            try ConfinedDecoder.send(file, withLength: true, to: input)
            return readSized(from: output, limit: limit)
        }
    }

    /// For a file of any size. The child gets only that size, and asks for each part by its offset and length. It ends
    /// with a length of 0, and then its answer.
    func answer(about file: any Content, limit: Int) throws -> ContentInMemory {
        try converse { input, output in
            try Self.supply(file, to: input, askedFrom: output) ? readSized(from: output, limit: limit) : nil
        }
    }

    /// Returns false unless the child ends as it should.
    static func supply(_ file: any Content, to input: BorrowedStream, askedFrom output: Int32) throws -> Bool {
        try writeNumbers([file.size], to: input)
        while let wanted = readNumbers(2, from: output) {
            let (offset, count) = (wanted[0], wanted[1])
            guard (1...largestPart).contains(count), offset >= 0, offset <= file.size - count else { return count == 0 }
            try file.withBytes(at: offset, count: count) { try input.write($0) }
        }
        return false
    }

    /// The next file gets a new child.
    @discardableResult
    func stop() -> PairSafeError? {
        guard let child = running?.child else { return nil }
        child.stop()
        running = nil
        return decoder.awaitFailure(of: child, running: program)
    }

    private func converse(_ talk: (BorrowedStream, Int32) throws -> ContentInMemory?) throws -> ContentInMemory {
        // A child's time is limited, and no file may be left with less than half of it.
        if running.map({ SystemScheduler().now > $0.retires }) != false { try restart() }
        do {
            if let running, let answer = try talk(BorrowedStream(running.input.descriptor), running.output.descriptor) {
                return answer
            }
        } catch is SystemError {
            // The child has stopped reading, and its end says why.
        } catch {
            stop()
            throw error
        }
        throw stop() ?? PairSafeError.undecodable
    }

    private func restart() throws {
        stop()
        var input: File?
        let (child, output) = try decoder.start(program, arguments) { input = $0 }
        running = input.map { (child, $0, output, SystemScheduler().now + .seconds(decoder.seconds) / 2) }
    }
}
