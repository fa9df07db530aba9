import Glibc

/// An IPv4 or IPv6 address.
package struct IPAddress: Hashable, Sendable {
    /// 4 or 16 bytes, in network order.
    package let bytes: [UInt8]

    package init?(bytes: [UInt8]) {
        guard bytes.count == 4 || bytes.count == 16 else { return nil }
        self.bytes = bytes
    }

    init?(_ address: UnsafePointer<sockaddr>) {
        let raw = UnsafeRawPointer(address)
        switch Int32(address.pointee.sa_family) {
        case AF_INET: bytes = withUnsafeBytes(of: raw.loadUnaligned(as: sockaddr_in.self).sin_addr, Array.init)
        case AF_INET6: bytes = withUnsafeBytes(of: raw.loadUnaligned(as: sockaddr_in6.self).sin6_addr, Array.init)
        default: return nil
        }
    }

    package var isVersion4: Bool { bytes.count == 4 }

    package var isLoopback: Bool { isVersion4 ? bytes[0] == 127 : bytes == Array(repeating: 0, count: 15) + [1] }

    /// Whether this can be another machine: not loopback, unspecified, multicast, broadcast or IPv4 in IPv6 form.
    package var isRemoteHost: Bool {
        isVersion4 ? (1..<224).contains(bytes[0]) && !isLoopback : bytes[0] != 0xFF && bytes[0...1] != [0, 0]
    }

    /// The numeric form. A link-local IPv6 address means nothing without its interface, so it gets `%` and the name.
    package func text(on interface: NetworkInterface) -> String {
        var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
        inet_ntop(isVersion4 ? AF_INET : AF_INET6, bytes, &text, socklen_t(text.count))
        let needsScope = !isVersion4 && bytes[0] == 0xFE && bytes[1] & 0xC0 == 0x80
        return String(terminated: text) + (needsScope ? "%\(interface.name)" : "")
    }
}
