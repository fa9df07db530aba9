import Glibc
import PairSafeSystem
import Testing

@Suite struct SharedFlushTests {
    @Test func afterOneFailureNoSuccessCounts() throws {
        let shared = SharedFlush()
        var flushes = 0
        #expect(try shared.attempt { flushes += 1 })
        #expect(throws: SystemError.self) {
            try shared.attempt { () throws(SystemError) in throw SystemError("syncfs", code: EIO) }
        }
        for _ in 0..<2 { #expect(try !shared.attempt { flushes += 1 }) }
        #expect(flushes == 1)
    }
}
