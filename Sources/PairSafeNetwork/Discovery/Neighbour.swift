import PairSafeSystem

/// Follows the records of one instance on one interface.
final class Neighbour {
    /// Every address may be heard over both transports.
    private static let mostAnswersOfAType: Int = 2 * ServiceRecords.mostAddresses

    private let instance: String
    private let interface: NetworkInterface
    private var browsers: [Lease] = []
    private var answers: [DNSRecordType: [DNSAnswer]] = [:]
    private var hasChanged: Bool = false
    private var reported: Set<Address> = []

    init(_ instance: String, on interface: NetworkInterface, through responder: any Responder) throws(ResponderError) {
        self.instance = instance
        self.interface = interface
        let (service, host) = (ServiceRecords.serviceName(of: instance), ServiceRecords.hostName(of: instance))
        let questions: [(String, DNSRecordType)] = [
            (service, .service), (service, .text), (host, .version4Address), (host, .version6Address),
        ]
        for (name, type) in questions {
            browsers.append(
                try responder.browse(name, type, on: interface.index) { [unowned self] in note($0, of: type) })
        }
    }

    /// The addresses not yet reported or, when `repeating`, all of them.
    func sightings(repeating: Bool) -> [Sighting] {
        guard hasChanged || repeating else { return [] }
        hasChanged = false
        if repeating { reported = [] }
        guard let service = answers[.service]?.last, let text = answers[.text]?.last,
            let port = ServiceRecords.port(inService: service.data, of: instance),
            let text = ServiceRecords.text(in: text.data)
        else { return [] }
        return (answers[.version4Address, default: []] + answers[.version6Address, default: []])
            .compactMap { IPAddress(bytes: $0.data) }
            // Otherwise a neighbour could have us dial this machine's private services.
            .filter { $0.isRemoteHost || ($0.isLoopback && interface.isLoopback) }
            .map { Address(host: $0.text(on: interface), port: port) }
            .filter { reported.count < Self.mostAnswersOfAType && reported.insert($0).inserted }
            .map { Sighting(instance: instance, text: text, address: $0) }
    }

    private func note(_ change: DNSRecordChange, of type: DNSRecordType) {
        let others = answers[type, default: []].filter { $0 != change.answer }
        answers[type] = change.isPresent ? others.suffix(Self.mostAnswersOfAType - 1) + [change.answer] : others
        hasChanged = true
    }
}
