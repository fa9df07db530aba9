import PairSafeSystem

/// Advertising and browsing through one responder, on each interface separately: an address is told only to its own link.
final class ServiceBrowser {
    private struct Link {
        let interface: NetworkInterface
        let browser: Lease
        let publication: Lease
    }

    private let responder: any Responder
    private let advertisement: Advertisement
    private let neighbourhood: Neighbourhood = Neighbourhood()
    private var links: [Int32: Link] = [:]

    /// Whether our own advertisement has come back, which shows that the responder serves one of our interfaces.
    private(set) var hasHeardItself: Bool = false

    init(advertising advertisement: Advertisement, through responder: any Responder) {
        self.advertisement = advertisement
        self.responder = responder
    }

    var hasOverflowed: Bool { neighbourhood.hasOverflowed }
    var hasLinks: Bool { !links.isEmpty }

    /// Avahi says no goodbye to a record that it still holds for another interface. So once all are withdrawn, each
    /// interface gets the records back, alone and for an instant.
    deinit {
        let interfaces = Array(links.keys)
        links = [:]
        guard interfaces.count > 1, !responder.hasFailed else { return }
        for interface in interfaces {
            _ = try? responder.publish(ServiceRecords.records(of: advertisement, at: []), on: interface)
        }
    }

    func use(_ interfaces: [NetworkInterface]) throws(ResponderError) {
        for index in links.keys where !interfaces.contains(where: { $0.index == index }) {
            links[index] = nil
            neighbourhood.forget(interface: index)
        }
        for interface in interfaces where links[interface.index]?.interface != interface {
            let browser = if let link = links[interface.index] { link.browser } else { try browse(interface.index) }
            // The new records go up before the old come down, so only those that changed get a goodbye.
            let records = ServiceRecords.records(of: advertisement, at: interface.addresses)
            let publication = try responder.publish(records, on: interface.index)
            links[interface.index] = Link(interface: interface, browser: browser, publication: publication)
        }
    }

    /// Acts on what the responder has told since the last call.
    func advance(now: Duration, repeating: Bool) throws(ResponderError) -> [Sighting] {
        try neighbourhood.advance(now: now) { (instance, index) throws(ResponderError) in
            guard let link = links[index] else { return nil }
            return try Neighbour(instance, on: link.interface, through: responder)
        }
        return neighbourhood.sightings(repeating: repeating)
    }

    private func browse(_ interface: Int32) throws(ResponderError) -> Lease {
        try responder.browse(ServiceRecords.serviceType, .pointer, on: interface) { [unowned self] change in
            guard let instance = ServiceRecords.instance(inPointer: change.answer.data) else { return }
            if instance.lowercased() == advertisement.instance.lowercased() {
                hasHeardItself = true
            } else {
                neighbourhood.note(change, of: instance, on: interface)
            }
        }
    }
}
