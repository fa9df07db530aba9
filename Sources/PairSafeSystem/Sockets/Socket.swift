import Glibc

/// A socket descriptor. It closes only with its last reference, so no thread can use a number that was given out again.
final class Socket: Sendable {
    /// `poll` does not count suspended time, so each call is kept short and the clock is read again.
    private static let longestPoll: Duration = .milliseconds(250)

    let descriptor: Int32

    init(owning descriptor: Int32) { self.descriptor = descriptor }

    /// A new socket that does not block.
    convenience init(for address: SocketAddress, type: __socket_type = SOCK_STREAM) throws(SystemError) {
        let type = Int32(type.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue)
        self.init(owning: try uninterrupted("socket") { socket(address.family, type, 0) })
    }

    deinit { close(descriptor) }

    func set(_ option: Int32, at level: some BinaryInteger, to value: Int32) throws(SystemError) {
        var value = value
        try uninterrupted("setsockopt") {
            setsockopt(descriptor, Int32(level), option, &value, socklen_t(MemoryLayout<Int32>.size))
        }
    }

    func localAddress() throws(SystemError) -> SocketAddress {
        try SocketAddress("getsockname") { getsockname(descriptor, $0, &$1) }
    }

    func peerAddress() throws(SystemError) -> SocketAddress {
        try SocketAddress("getpeername") { getpeername(descriptor, $0, &$1) }
    }

    func bind(toInterface name: String) throws(SystemError) {
        try uninterrupted("setsockopt") {
            setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, name, socklen_t(name.utf8.count))
        }
    }

    func boundInterface() throws(SystemError) -> String? {
        var name = [CChar](repeating: 0, count: Int(IF_NAMESIZE))
        var length = socklen_t(name.count)
        try uninterrupted("getsockopt") { getsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, &name, &length) }
        return length == 0 ? nil : String(terminated: name)
    }

    /// Whether one of `events`, an error or a hang-up came within `timeout`.
    func wait(for events: Int32, timeout: Duration) throws(SystemError) -> Bool {
        let clock = SystemScheduler()
        let deadline = clock.now + timeout
        repeat {
            let slice = min(max(deadline - clock.now, .zero), Self.longestPoll)
            var request = pollfd(fd: descriptor, events: Int16(events), revents: 0)
            let (ready, code) = (poll(&request, 1, Int32((slice / .milliseconds(1)).rounded(.up))), errno)
            if ready > 0 { return true }
            if ready < 0, code != EINTR { throw SystemError("poll", code: code) }
        } while clock.now < deadline
        return false
    }

    /// Wakes every thread that waits on the socket.
    func shutDown() { shutdown(descriptor, Int32(SHUT_RDWR)) }
}
