import Glibc

/// A terminal, pipe or file that someone else opened, and may have made non-blocking. Calls block all the same.
package struct BorrowedStream: Equatable, Sendable {
    package static let input: BorrowedStream = BorrowedStream(STDIN_FILENO)
    package static let output: BorrowedStream = BorrowedStream(STDOUT_FILENO)
    package static let errors: BorrowedStream = BorrowedStream(STDERR_FILENO)

    package let descriptor: Int32

    package init(_ descriptor: Int32) { self.descriptor = descriptor }

    package var isTerminal: Bool { isatty(descriptor) == 1 }

    /// True if `read` would return at once.
    package var isReadable: Bool { isReady(for: POLLIN, timeout: 0) }

    /// Some bytes, or nil at the end. A failure counts as the end: that is how a closed terminal shows.
    package func read() -> [UInt8]? {
        var bytes = [UInt8](repeating: 0, count: 65_536)
        while true {
            do {
                let count = try uninterrupted("read") { Glibc.read(descriptor, &bytes, bytes.count) }
                return count == 0 ? nil : Array(bytes[..<count])
            } catch {
                guard error.code == EAGAIN else { return nil }
                _ = isReady(for: POLLIN, timeout: -1)
            }
        }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) throws(SystemError) {
        var done = 0
        while let start = bytes.baseAddress, done < bytes.count {
            do {
                done += try uninterrupted("write") { Glibc.write(descriptor, start + done, bytes.count - done) }
            } catch {
                guard error.code == EAGAIN else { throw error }
                _ = isReady(for: POLLOUT, timeout: -1)
            }
        }
    }

    private func isReady(for event: Int32, timeout: Int32) -> Bool {
        var request = pollfd(fd: descriptor, events: Int16(event), revents: 0)
        return poll(&request, 1, timeout) > 0
    }
}
