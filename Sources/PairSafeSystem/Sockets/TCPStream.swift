import Glibc
import Synchronization

/// A TCP connection.
package final class TCPStream: ByteStream {
    /// The kernel holds little that is unsent, so a heartbeat does not queue behind megabytes of bulk data.
    private static let mostUnsentBytes: Int32 = 128 << 10
    private static let patienceCheck: Duration = .milliseconds(25)

    package let origin: String
    private let socket: Socket
    private let isClosed: Atomic<Bool> = Atomic(false)

    /// Takes a connected socket that blocks.
    init(_ socket: Socket) throws(SystemError) {
        try socket.set(TCP_NODELAY, at: IPPROTO_TCP, to: 1)
        try socket.set(TCP_NOTSENT_LOWAT, at: IPPROTO_TCP, to: Self.mostUnsentBytes)
        self.socket = socket
        origin = (try? socket.peerAddress())?.plainHost ?? ""
    }

    /// Fails with ETIMEDOUT after `timeout`, and with ECANCELED once `isWanted` is false.
    package static func connect(
        to address: SocketAddress, timeout: Duration, isWanted: () -> Bool
    ) throws(SystemError) -> TCPStream {
        let clock = SystemScheduler()
        let deadline = clock.now + timeout
        guard isWanted() else { throw SystemError("connect", code: ECANCELED) }
        let socket = try Socket(for: address)
        // Without this, our side's port would be closed to listeners for a minute after the connection ends.
        try socket.set(SO_REUSEADDR, at: SOL_SOCKET, to: 1)
        var code = address.withPointer { Glibc.connect(socket.descriptor, $0, $1) == 0 ? 0 : errno }
        if code == EINPROGRESS {
            while try !socket.wait(for: POLLOUT, timeout: min(deadline - clock.now, patienceCheck)) {
                guard isWanted() else { throw SystemError("connect", code: ECANCELED) }
                guard clock.now < deadline else { throw SystemError("connect", code: ETIMEDOUT) }
            }
            var length = socklen_t(MemoryLayout<Int32>.size)
            try uninterrupted("getsockopt") { getsockopt(socket.descriptor, SOL_SOCKET, SO_ERROR, &code, &length) }
        }
        guard code == 0 else { throw SystemError("connect", code: code) }
        // Dialling a free local port often enough draws that very port as the source, and TCP then connects to itself.
        let local = try socket.localAddress()
        if local.port == address.port, local.host == address.host { throw SystemError("connect", code: ECONNREFUSED) }
        try uninterrupted("fcntl") { fcntl(socket.descriptor, F_SETFL, 0) }
        return try TCPStream(socket)
    }

    package func read(into buffer: UnsafeMutableRawBufferPointer, timeout: Duration) throws(SystemError) -> Int? {
        while !isClosed.load(ordering: .acquiring) {
            do {
                return try uninterrupted("recv") {
                    recv(socket.descriptor, buffer.baseAddress, buffer.count, Int32(MSG_DONTWAIT))
                }
            } catch {
                if isClosed.load(ordering: .acquiring) { break }
                guard error.code == EAGAIN else { throw error }
            }
            guard try socket.wait(for: POLLIN, timeout: timeout) else { return nil }
        }
        return 0
    }

    package func write(_ bytes: UnsafeRawBufferPointer) throws(SystemError) {
        guard !isClosed.load(ordering: .acquiring) else { throw SystemError("send", code: EPIPE) }
        var done = 0
        while let start = bytes.baseAddress, done < bytes.count {
            done += try uninterrupted("send") {
                send(socket.descriptor, start + done, bytes.count - done, Int32(MSG_NOSIGNAL))
            }
        }
    }

    package func finishWriting() { shutdown(socket.descriptor, Int32(SHUT_WR)) }

    package func openDatagramPath() -> (any DatagramPath)? { try? UDPPath(beside: socket) }

    package func close() {
        isClosed.store(true, ordering: .releasing)
        socket.shutDown()
    }
}
