import PairSafeSystem

/// How a machine reaches others. Callbacks arrive on the network's own threads and must not block.
package protocol Network: Sendable {
    /// Accepts connections until stopped. A nil address means every IPv4 and IPv6 address; port 0 means any free one.
    /// With an interface, only connections that arrive through it are accepted.
    func listen(
        address: String?, port: UInt16, interface: String?, accepted: @escaping @Sendable (any ByteStream) -> Void
    ) throws(NetworkError) -> (port: UInt16, activity: any NetworkActivity)

    /// Looks up a host name or a numeric address. May block.
    func resolve(host: String, port: UInt16) throws(NetworkError) -> [Address]

    /// Connects within `timeout`. Gives up within a tenth of a second of `isWanted` turning false.
    func dial(_ address: Address, timeout: Duration, isWanted: () -> Bool) throws(NetworkError) -> any ByteStream

    /// Advertises and browses until stopped. Our own advertisement is never reported; others may be, repeatedly.
    func discover(
        advertising: Advertisement, interface: String?, sighted: @escaping @Sendable (Sighting) -> Void
    ) throws(NetworkError) -> any NetworkActivity
}

package protocol NetworkActivity: Sendable {
    /// Returns once no further callback will come. Not to be called from a callback. May be called more than once.
    func stop()
}

package struct Address: Hashable, Sendable {
    /// A numeric IPv4 or IPv6 address, a link-local one with `%` and its interface.
    package let host: String
    package let port: UInt16

    package init(host: String, port: UInt16) {
        self.host = host
        self.port = port
    }
}

package struct Advertisement: Sendable {
    /// The DNS-SD instance name, which is also the host name advertised under `.local`.
    package let instance: String
    package let port: UInt16
    package let text: [[UInt8]]

    package init(instance: String, port: UInt16, text: [[UInt8]]) {
        self.instance = instance
        self.port = port
        self.text = text
    }
}

/// One address of another machine's advertisement.
package struct Sighting: Sendable {
    package let instance: String
    package let text: [[UInt8]]
    package let address: Address

    package init(instance: String, text: [[UInt8]], address: Address) {
        self.instance = instance
        self.text = text
        self.address = address
    }
}

package enum NetworkError: Error, Equatable {
    case unknownInterface(String)
    case unknownHost(String)
    case cannotListen(port: UInt16, SystemError)
    case cannotConnect(SystemError)
    case discoveryUnavailable(reason: String)
}
