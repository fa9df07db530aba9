import Glibc

/// Sends an empty mDNS query and listens for the kernel's copy of it, which passes the firewall like anyone else's.
package enum MulticastEcho {
    private static let port: UInt16 = 5353

    /// Throws if the port cannot be shared or the query cannot leave.
    package static func returns(
        on interface: NetworkInterface, overVersion4: Bool, within timeout: Duration
    ) throws(SystemError) -> Bool {
        guard
            let group = SocketAddress(numeric: overVersion4 ? "224.0.0.251" : "ff02::fb%\(interface.index)", port: port)
        else { throw SystemError("getaddrinfo", code: EAFNOSUPPORT) }
        let endpoint = try Socket(for: group, type: SOCK_DGRAM)
        defer { withExtendedLifetime(endpoint) {} }
        try endpoint.set(SO_REUSEADDR, at: SOL_SOCKET, to: 1)
        // Bound to the group, it takes no unicast packet away from a daemon.
        try uninterrupted("bind") { group.withPointer { bind(endpoint.descriptor, $0, $1) } }
        try join(group, on: interface, with: endpoint)

        // A DNS header with a random ID and no question, which every responder ignores.
        let query = [UInt8.random(in: 1...255), UInt8.random(in: 1...255)] + [UInt8](repeating: 0, count: 10)
        try uninterrupted("sendto") { group.withPointer { sendto(endpoint.descriptor, query, query.count, 0, $0, $1) } }
        let clock = SystemScheduler()
        let deadline = clock.now + timeout
        var packet = [UInt8](repeating: 0, count: query.count)
        while clock.now < deadline, try endpoint.wait(for: POLLIN, timeout: deadline - clock.now) {
            if recv(endpoint.descriptor, &packet, query.count, 0) == query.count, packet == query { return true }
        }
        return false
    }

    private static func join(
        _ group: SocketAddress, on interface: NetworkInterface, with endpoint: Socket
    ) throws(SystemError) {
        if group.isVersion4 {
            var request = ip_mreqn()
            request.imr_multiaddr = group.withPointer { address, _ in
                UnsafeRawPointer(address).loadUnaligned(as: sockaddr_in.self).sin_addr
            }
            request.imr_ifindex = interface.index
            let size = socklen_t(MemoryLayout<ip_mreqn>.size)
            for option in [IP_ADD_MEMBERSHIP, IP_MULTICAST_IF] {
                try uninterrupted("setsockopt") {
                    setsockopt(endpoint.descriptor, Int32(IPPROTO_IP), option, &request, size)
                }
            }
        } else {
            var request = ipv6_mreq()
            request.ipv6mr_multiaddr = group.withPointer { address, _ in
                UnsafeRawPointer(address).loadUnaligned(as: sockaddr_in6.self).sin6_addr
            }
            request.ipv6mr_interface = UInt32(interface.index)
            let size = socklen_t(MemoryLayout<ipv6_mreq>.size)
            try uninterrupted("setsockopt") {
                setsockopt(endpoint.descriptor, Int32(IPPROTO_IPV6), IPV6_JOIN_GROUP, &request, size)
            }
        }
    }
}
