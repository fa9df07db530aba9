import CLinux
import Glibc

/// One of this machine's network interfaces, as it was when listed.
package struct NetworkInterface: Equatable, Sendable {
    package let name: String
    package let index: Int32
    package private(set) var addresses: [IPAddress] = []
    private let flags: Int

    /// Switched on, and with a carrier.
    package var isUp: Bool { flags & IFF_UP != 0 && flags & IFF_RUNNING != 0 }
    package var isLoopback: Bool { flags & IFF_LOOPBACK != 0 }

    /// Loopback delivers multicast without having the flag.
    package var canMulticast: Bool { flags & IFF_MULTICAST != 0 || isLoopback }
    package var isTunnel: Bool { flags & IFF_POINTOPOINT != 0 || linux_is_ethernet_tunnel(name) == 1 }

    package static func all() throws(SystemError) -> [NetworkInterface] {
        var list: UnsafeMutablePointer<ifaddrs>?
        try uninterrupted("getifaddrs") { getifaddrs(&list) }
        guard let list else { return [] }
        defer { freeifaddrs(list) }
        var interfaces: [Int32: NetworkInterface] = [:]
        for entry in sequence(first: list.pointee, next: { $0.ifa_next?.pointee }) {
            // An address may carry a label such as eth0:1. It has its interface's index, and is listed after it.
            let index = Int32(truncatingIfNeeded: if_nametoindex(entry.ifa_name))
            guard index > 0 else { continue }
            var interface =
                interfaces[index]
                ?? NetworkInterface(name: String(cString: entry.ifa_name), index: index, flags: Int(entry.ifa_flags))
            if let address = entry.ifa_addr.flatMap({ IPAddress($0) }) { interface.addresses.append(address) }
            interfaces[index] = interface
        }
        return interfaces.values.sorted { $0.index < $1.index }
    }
}
