import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// One confined child that answers file after file, for work that costs less than starting a child. Calls block.
final class LastingDecoder {
    private let decoder: ConfinedDecoder
    private let argument: String
    private var running: (child: ConfinedProcess, input: File, output: File, retires: Duration)?

    init(_ decoder: ConfinedDecoder, argument: String) { (self.decoder, self.argument) = (decoder, argument) }

    deinit { stop() }

    /// An answer comes after its length. One of more than `limit` bytes is a failure.
    func answer(to file: ContentInMemory, limit: Int) throws -> ContentInMemory {
        // A child's time is limited, and no file may be left with less than half of it.
        if running.map({ SystemScheduler().now > $0.retires }) != false { try restart() }
        if let running,
            (try? ConfinedDecoder.send(file, withLength: true, to: BorrowedStream(running.input.descriptor))) != nil,
            let answer = readSized(from: running.output.descriptor, limit: limit)
        {
            return answer
        }
        throw stop() ?? PairSafeError.undecodable
    }

    private func restart() throws {
        stop()
        var input: File?
        let (child, output) = try decoder.start(.decoder(), [argument]) { input = $0 }
        running = input.map { (child, $0, output, SystemScheduler().now + .seconds(decoder.seconds) / 2) }
    }

    @discardableResult
    private func stop() -> PairSafeError? {
        guard let child = running?.child else { return nil }
        child.stop()
        running = nil
        return decoder.awaitFailure(of: child, running: .decoder())
    }
}
