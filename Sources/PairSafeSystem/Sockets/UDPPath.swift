import CLinux
import Glibc

/// UDP between the addresses and ports of a TCP connection. Nothing has to be negotiated, and since both ends send,
/// a firewall that admits replies lets it through.
final class UDPPath: DatagramPath {
    private let socket: Socket

    init(beside stream: Socket) throws(SystemError) {
        let (local, peer) = (try stream.localAddress(), try stream.peerAddress())
        let socket = try Socket(for: local, type: SOCK_DGRAM)
        // Two open safes may have met on the same port.
        try socket.set(SO_REUSEADDR, at: SOL_SOCKET, to: 1)
        if !local.isVersion4 {
            try socket.set(IPV6_V6ONLY, at: IPPROTO_IPV6, to: 0)
            try socket.set(IPV6_UNICAST_HOPS, at: IPPROTO_IPV6, to: 255)
            try socket.set(IPV6_RECVHOPLIMIT, at: IPPROTO_IPV6, to: 1)
        }
        // An IPv6 socket needs these too, for a peer that came by IPv4.
        try socket.set(IP_TTL, at: IPPROTO_IP, to: 255)
        try socket.set(IP_RECVTTL, at: IPPROTO_IP, to: 1)
        if let interface = try stream.boundInterface() { try socket.bind(toInterface: interface) }
        try uninterrupted("bind") { local.withPointer { Glibc.bind(socket.descriptor, $0, $1) } }
        try uninterrupted("connect") { peer.withPointer { connect(socket.descriptor, $0, $1) } }
        self.socket = socket
    }

    func send(_ datagram: [UInt8]) {
        // A call may only report that an earlier datagram was refused, and send nothing.
        for _ in 1...2 {
            if Glibc.send(socket.descriptor, datagram, datagram.count, Int32(MSG_NOSIGNAL)) >= 0 { return }
        }
    }

    func receive(atMost limit: Int, timeout: Duration) -> (bytes: [UInt8], hopLimit: Int?)? {
        guard (try? socket.wait(for: POLLIN, timeout: timeout)) == true else { return nil }
        var datagram = [UInt8](repeating: 0, count: limit)
        var hopLimit: Int32 = -1
        let count = linux_receive_datagram(socket.descriptor, &datagram, limit, &hopLimit)
        return count > 0 ? (Array(datagram.prefix(count)), hopLimit < 0 ? nil : Int(hopLimit)) : nil
    }

    func close() { socket.shutDown() }
}
