import PairSafeSystem

/// This machine's real network: TCP, and DNS-SD through Avahi.
package struct LocalNetwork: Network {
    package init() {}

    package func listen(
        address: String?, port: UInt16, interface: String?, accepted: @escaping @Sendable (any ByteStream) -> Void
    ) throws(NetworkError) -> (port: UInt16, activity: any NetworkActivity) {
        let listener = try makeListener(address: address, port: port, interface: try interface.map(findInterface))
        let worker = Worker("listener", wake: listener.close) { worker in
            while !worker.isStopped {
                do {
                    if let stream = try listener.accept(timeout: .seconds(60)) { worker.report { accepted(stream) } }
                } catch {
                    // Out of descriptors or memory. The caller stays in the queue, so trying at once would spin.
                    worker.pause(for: .milliseconds(50))
                }
            }
        }
        return (listener.port, worker)
    }

    package func resolve(host: String, port: UInt16) throws(NetworkError) -> [Address] {
        var seen: Set<Address> = []
        let addresses = SocketAddress.all(of: host, port: port).map { Address(host: $0.host, port: port) }
        guard !addresses.isEmpty else { throw .unknownHost(host) }
        return addresses.filter { seen.insert($0).inserted }
    }

    package func dial(
        _ address: Address, timeout: Duration, isWanted: () -> Bool
    ) throws(NetworkError) -> any ByteStream {
        guard let target = SocketAddress(numeric: address.host, port: address.port) else {
            throw .unknownHost(address.host)
        }
        do {
            return try TCPStream.connect(to: target, timeout: timeout, isWanted: isWanted)
        } catch {
            throw .cannotConnect(error)
        }
    }

    package func discover(
        advertising: Advertisement, interface: String?, sighted: @escaping @Sendable (Sighting) -> Void
    ) throws(NetworkError) -> any NetworkActivity {
        if let interface, try !findInterface(named: interface).canMulticast {
            throw .discoveryUnavailable(reason: "\(interface) does not carry multicast")
        }
        return try Discovery(advertising: advertising, interface: interface, sighted: sighted).start()
    }

    private func makeListener(
        address: String?, port: UInt16, interface: NetworkInterface?
    ) throws(NetworkError) -> TCPListener {
        let candidates = address.map { SocketAddress.all(of: $0, port: port) } ?? []
        if let address, candidates.isEmpty { throw .unknownHost(address) }
        do {
            // A name such as localhost may have an IPv6 address even where IPv6 is switched off.
            guard let local = candidates.first(where: \.isVersion4) ?? candidates.first else {
                return try TCPListener.everywhere(port: port, interface: interface)
            }
            return try TCPListener(on: local, interface: interface)
        } catch {
            throw .cannotListen(port: port, error)
        }
    }

    private func findInterface(named name: String) throws(NetworkError) -> NetworkInterface {
        guard let interface = try? NetworkInterface.all().first(where: { $0.name == name }) else {
            throw .unknownInterface(name)
        }
        return interface
    }
}
