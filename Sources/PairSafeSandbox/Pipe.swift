import CLinux
import Glibc
import PairSafe
import PairSafeSystem

/// Both ends block. The reader sees the end only once every holder of `writing` has let go of it.
package func makePipe() throws(PairSafeError) -> (reading: File, writing: File) {
    var ends: [Int32] = [-1, -1]
    guard linux_pipe(&ends, 1) == 0 else { throw .system(SystemError("pipe", code: errno), while: "make a pipe") }
    return (File(owning: ends[0]), File(owning: ends[1]))
}

package func makeSocketPair() throws(PairSafeError) -> (ours: File, theirs: File) {
    var ends: [Int32] = [-1, -1]
    guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
        throw .system(SystemError("socketpair", code: errno), while: "make a pair of sockets")
    }
    return (File(owning: ends[0]), File(owning: ends[1]))
}

extension File {
    static func null() throws(SystemError) -> File {
        File(owning: try uninterrupted("open") { open("/dev/null", O_RDWR | O_CLOEXEC) })
    }

    /// Waits until the descriptor is ready for `event`, or has ended. Throws once cancelled.
    package func wait(for event: Int32, unless isCancelled: () -> Bool) throws(PairSafeError) {
        var request = pollfd(fd: descriptor, events: Int16(event), revents: 0)
        repeat {
            if isCancelled() { throw PairSafeError(.cancelled, "cancelled", "Cancelled.") }
        } while poll(&request, 1, 50) <= 0
    }

    /// What a pipe holds next, or 0 at its end.
    package func readSome(into buffer: UnsafeMutableRawBufferPointer, unless isCancelled: () -> Bool)
        throws(PairSafeError)
        -> Int
    {
        while true {
            try wait(for: POLLIN, unless: isCancelled)
            do {
                return try readSome(into: buffer)
            } catch {
                if error.code != EAGAIN { throw .system(error, while: "read from the pipe") }
            }
        }
    }
}

extension PairSafeError {
    package static func system(_ error: SystemError, while doing: String) -> PairSafeError {
        PairSafeError(.failed, "system", "Could not \(doing): \(error).")
    }
}
