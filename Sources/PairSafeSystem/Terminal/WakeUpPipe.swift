import CLinux
import Glibc

/// Wakes a thread that is waiting for a key, any number of times.
package final class WakeUpPipe: Sendable {
    private let bell: File
    private let button: File

    package init() throws(SystemError) {
        var ends: [Int32] = [-1, -1]
        try uninterrupted("pipe") { linux_pipe(&ends, 0) }
        (bell, button) = (File(owning: ends[0]), File(owning: ends[1]))
    }

    /// Never blocks: a full pipe is ringing already.
    package func ring() { _ = write(button.descriptor, [UInt8(0)], 1) }

    /// Waits for a ring, for input on `stream` or for the time to pass. May return early.
    package func wait(orFor stream: BorrowedStream?, milliseconds: Int32?) {
        var requests = [bell.descriptor, stream?.descriptor ?? -1].map {
            pollfd(fd: $0, events: Int16(POLLIN), revents: 0)
        }
        guard poll(&requests, 2, milliseconds ?? -1) > 0, requests[0].revents != 0 else { return }
        var rings = [UInt8](repeating: 0, count: 4_096)
        _ = read(bell.descriptor, &rings, rings.count)
    }
}
