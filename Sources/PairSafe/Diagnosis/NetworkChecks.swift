import PairSafeNetwork
import PairSafeSystem

/// Tries each stage of finding the other machine, in the order in which a search needs them.
package struct NetworkChecks: Sendable {
    private static let wayAround: String = "use --listen on one machine and --connect on the other."

    private let network: LocalNetwork = LocalNetwork()
    private let route: Rendezvous.Route
    private let patience: Duration
    private let report: @Sendable (Finding) -> Void

    /// `patience` is how long to stay visible, and to look for others.
    package init(route: Rendezvous.Route, patience: Duration, report: @escaping @Sendable (Finding) -> Void) {
        self.route = route
        self.patience = patience
        self.report = report
    }

    /// Blocks. Throws only if the options name an interface that does not exist.
    package func run() throws {
        switch route {
        case .connect(let host, let port):
            report(dial(host, port: port))
        case .listen(let address, let port):
            listen(address: address, port: port, interface: nil)?.activity.stop()
        case .discover(let name, let port):
            let interfaces = try checkInterfaces(named: name)
            for interface in interfaces { report(multicast(on: interface)) }
            report(daemon())
            guard let listener = listen(address: nil, port: port ?? 0, interface: name) else { return }
            defer { listener.activity.stop() }
            if !interfaces.isEmpty { report(neighbours(on: name, port: listener.port)) }
        }
    }

    /// Returns those that a search would use.
    private func checkInterfaces(named name: String?) throws -> [NetworkInterface] {
        let all = try NetworkInterface.all().filter { name == nil ? !$0.isLoopback : $0.name == name }
        if let name, all.isEmpty { throw PairSafeError(explaining: NetworkError.unknownInterface(name)) }
        var (usable, unused) = ([NetworkInterface](), [String]())
        for interface in all {
            if let flaw = Self.flaw(of: interface, isChosen: name != nil) {
                unused.append("\(interface.name) \(flaw)")
            } else {
                usable.append(interface)
            }
        }
        let used = usable.map { link in
            "\(link.name) (\(link.addresses.map { $0.text(on: link) }.joined(separator: ", ")))"
        }
        let rest = unused.isEmpty ? "" : " Not used: \(unused.joined(separator: "; "))."
        if usable.isEmpty {
            let advice = "Join the other machine's network. Through a tunnel, \(Self.wayAround)"
            report(Finding(.interfaces, .problem, "No interface can search a network.\(rest)", advice: advice))
        } else if usable.allSatisfy(\.isLoopback) {
            let advice = "Leave out --interface to find another computer."
            report(Finding(.interfaces, .warning, "\(used[0]) reaches only this computer.", advice: advice))
        } else {
            report(Finding(.interfaces, .ok, "Searches use \(used.joined(separator: ", ")).\(rest)"))
        }
        return usable
    }

    private static func flaw(of interface: NetworkInterface, isChosen: Bool) -> String? {
        if !interface.isUp { return "is down" }
        if interface.addresses.isEmpty { return "has no address" }
        if !interface.canMulticast { return "carries no multicast" }
        return interface.isTunnel && !isChosen ? "is a tunnel" : nil
    }

    private func multicast(on interface: NetworkInterface) -> Finding {
        var (passing, failure): ([String], SystemError?) = ([], nil)
        for isVersion4 in [true, false] where interface.addresses.contains(where: { $0.isVersion4 == isVersion4 }) {
            do {
                if try MulticastEcho.returns(on: interface, overVersion4: isVersion4, within: .milliseconds(500)) {
                    passing.append(isVersion4 ? "IPv4" : "IPv6")
                }
            } catch {
                failure = failure ?? error
            }
        }
        guard passing.isEmpty else {
            let versions = passing.joined(separator: " and ")
            return Finding(.multicast, .ok, "This machine lets mDNS through on \(interface.name), over \(versions).")
        }
        if let failure, failure.call == "bind" {
            return Finding(
                .multicast, .problem, "UDP port 5353 cannot be opened on \(interface.name): \(failure).",
                advice: "Stop the program that \"ss -ulpn sport = :5353\" names, or \(Self.wayAround)")
        }
        let cause = failure.map { "cannot be sent: \($0)" } ?? "is dropped on its way in"
        return Finding(
            .multicast, .problem, "mDNS on \(interface.name) \(cause).",
            advice: "Allow UDP port 5353 in this machine's firewall, or \(Self.wayAround)")
    }

    private func daemon() -> Finding {
        switch DaemonState.probe() {
        case .running:
            Finding(.daemon, .ok, "The Avahi daemon answers.")
        case .absent:
            Finding(.daemon, .ok, "No Avahi daemon is in reach, so pairsafe uses its own responder.")
        case .frozen:
            Finding(
                .daemon, .warning, "The Avahi daemon does not answer, which delays each search by a second.",
                advice: "Run: sudo systemctl restart avahi-daemon")
        }
    }

    private func listen(
        address: String?, port: UInt16, interface: String?
    ) -> (port: UInt16, activity: any NetworkActivity)? {
        do {
            let listener = try network.listen(address: address, port: port, interface: interface) { $0.close() }
            let text = port == 0 ? "Each run takes a free TCP port; --port fixes one." : "TCP port \(port) is free."
            report(Finding(.port, .ok, text))
            return listener
        } catch {
            report(
                Finding(
                    .port, .problem, PairSafeError(explaining: error).message,
                    advice: "\"ss -tlpn\" shows who holds which port. Ports below 1024 need root."))
            return nil
        }
    }

    private func dial(_ host: String, port: UInt16) -> Finding {
        var failure = NetworkError.unknownHost(host)
        for address in (try? network.resolve(host: host, port: port)) ?? [] {
            do {
                try network.dial(address, timeout: patience, isWanted: { true }).close()
                return Finding(.port, .ok, "\(host) accepts connections on port \(port).")
            } catch {
                failure = error
            }
        }
        return Finding(
            .port, .problem, PairSafeError(explaining: failure).message,
            advice: "Start the other machine's command with --listen \(port), and allow that TCP port in its firewall.")
    }

    private func neighbours(on interface: String?, port: UInt16) -> Finding {
        do {
            let (seen, reached) = try NeighbourProbe(network).take(on: interface, port: port, for: patience)
            if seen == 0 {
                return Finding(
                    .neighbours, .warning, "No other pairsafe was seen.",
                    advice: "Run \"pairsafe doctor --timeout 20\" on both machines at once. If neither sees the other, "
                        + "they are on different networks or the router blocks multicast: \(Self.wayAround)")
            }
            let text = "Saw \(counted(seen, "other pairsafe command")) and could connect to \(reached)."
            let advice = "If the other machine cannot connect either, choose a --port and allow it in one firewall."
            return reached == seen
                ? Finding(.neighbours, .ok, text) : Finding(.neighbours, .warning, text, advice: advice)
        } catch {
            return Finding(
                .neighbours, .problem, PairSafeError(explaining: error).message,
                advice: "Discovery needs UDP port 5353, and either the Avahi daemon or the package libavahi-core7.")
        }
    }
}
