import Glibc

/// An IPv4 or IPv6 address and port, as the kernel takes them.
package struct SocketAddress: Sendable {
    private var storage: sockaddr_storage = sockaddr_storage()
    private var length: socklen_t = socklen_t(MemoryLayout<sockaddr_storage>.size)

    /// Takes the address that `call` writes, as `getsockname` does.
    init(_ name: String, _ call: (UnsafeMutablePointer<sockaddr>, inout socklen_t) -> Int32) throws(SystemError) {
        var (storage, length) = (storage, length)
        try uninterrupted(name) {
            withUnsafeMutablePointer(to: &storage) {
                $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { call($0, &length) }
            }
        }
        (self.storage, self.length) = (storage, length)
    }

    private init?(_ entry: addrinfo) {
        guard entry.ai_family == AF_INET || entry.ai_family == AF_INET6, entry.ai_addrlen <= length else { return nil }
        length = entry.ai_addrlen
        withUnsafeMutableBytes(of: &storage) {
            $0.copyMemory(from: UnsafeRawBufferPointer(start: entry.ai_addr, count: Int(entry.ai_addrlen)))
        }
    }

    /// Never asks a name server.
    package init?(numeric host: String, port: UInt16) {
        guard let address = Self.lookUp(host, port: port, flags: AI_NUMERICHOST).first else { return nil }
        self = address
    }

    /// Every address of a host, best first; none if it is unknown. May block.
    package static func all(of host: String, port: UInt16) -> [SocketAddress] { lookUp(host, port: port, flags: 0) }

    private static func lookUp(_ host: String, port: UInt16, flags: Int32) -> [SocketAddress] {
        guard !host.utf8.contains(0) else { return [] }
        var hints = addrinfo()
        hints.ai_flags = flags | AI_NUMERICSERV
        hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        var list: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(host, String(port), &hints, &list) == 0, let list else { return [] }
        defer { freeaddrinfo(list) }
        return sequence(first: list) { $0.pointee.ai_next }.compactMap { SocketAddress($0.pointee) }
    }

    var family: Int32 { Int32(storage.ss_family) }
    package var isVersion4: Bool { family == AF_INET }

    /// The numeric form, a link-local address with `%` and its interface.
    package var host: String {
        var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN + IF_NAMESIZE) + 1)
        _ = withPointer { getnameinfo($0, $1, &text, socklen_t(text.count), nil, 0, NI_NUMERICHOST) }
        return String(terminated: text)
    }

    /// Like `host`, but an IPv4 address that came through an IPv6 socket is written as IPv4.
    var plainHost: String {
        let (host, mapped) = (host, "::ffff:")
        return host.hasPrefix(mapped) && host.contains(".") ? String(host.dropFirst(mapped.count)) : host
    }

    /// Both families keep the port at the same offset.
    package var port: UInt16 {
        withUnsafeBytes(of: storage) { UInt16(bigEndian: $0.load(as: sockaddr_in.self).sin_port) }
    }

    func withPointer<Result>(_ body: (UnsafePointer<sockaddr>, socklen_t) -> Result) -> Result {
        withUnsafePointer(to: storage) { $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { body($0, length) } }
    }
}

extension String {
    init(terminated text: [CChar]) {
        self.init(decoding: text.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}
