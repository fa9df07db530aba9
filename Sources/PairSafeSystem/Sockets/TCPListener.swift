import CLinux
import Glibc

/// A listening TCP socket.
package final class TCPListener: Sendable {
    package let port: UInt16
    private let socket: Socket

    package init(on address: SocketAddress, interface: NetworkInterface?) throws(SystemError) {
        let socket = try Socket(for: address)
        try socket.set(SO_REUSEADDR, at: SOL_SOCKET, to: 1)
        if address.family == AF_INET6 { try socket.set(IPV6_V6ONLY, at: IPPROTO_IPV6, to: 0) }
        if let interface { try socket.bind(toInterface: interface.name) }
        try uninterrupted("bind") { address.withPointer { bind(socket.descriptor, $0, $1) } }
        try uninterrupted("listen") { listen(socket.descriptor, SOMAXCONN) }
        port = try socket.localAddress().port
        self.socket = socket
    }

    /// Listens on every IPv4 and IPv6 address, or on IPv4 alone where the system has no IPv6.
    package static func everywhere(port: UInt16, interface: NetworkInterface?) throws(SystemError) -> TCPListener {
        var failure = SystemError("socket", code: EAFNOSUPPORT)
        for address in ["::", "0.0.0.0"].compactMap({ SocketAddress(numeric: $0, port: port) }) {
            do {
                return try TCPListener(on: address, interface: interface)
            } catch {
                guard error.call == "socket" || error.code == EADDRNOTAVAIL else { throw error }
                failure = error
            }
        }
        throw failure
    }

    /// Returns nil if nobody came in time, or the caller had already gone. Throws once closed.
    package func accept(timeout: Duration) throws(SystemError) -> TCPStream? {
        guard try socket.wait(for: POLLIN, timeout: timeout) else { return nil }
        do {
            return try TCPStream(Socket(owning: uninterrupted("accept") { linux_accept(socket.descriptor) }))
        } catch {
            guard error.code == EAGAIN || error.code == ECONNABORTED else { throw error }
            return nil
        }
    }

    /// Frees the port and wakes a waiting `accept`.
    package func close() { socket.shutDown() }
}
