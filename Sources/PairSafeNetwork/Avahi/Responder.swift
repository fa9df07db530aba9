import CAvahi

/// A multicast DNS responder. It deals in plain records, so everything about DNS-SD is written once, above it.
/// A responder and its leases belong to the thread that runs its loop.
protocol Responder: AnyObject {
    var hasFailed: Bool { get }

    /// Announces `records` on one interface, and says goodbye to them when the lease ends.
    func publish(_ records: [DNSRecord], on interface: Int32) throws(ResponderError) -> Lease

    /// Follows the records of one name and type. `changed` runs inside Avahi, so it must not begin or end a lease.
    func browse(
        _ name: String, _ type: DNSRecordType, on interface: Int32, changed: @escaping (DNSRecordChange) -> Void
    ) throws(ResponderError) -> Lease
}

struct DNSRecordChange {
    let isPresent: Bool
    let answer: DNSAnswer
}

/// A record's data as heard over IPv4 or over IPv6. Each comes and goes separately.
struct DNSAnswer: Equatable {
    let transport: AvahiProtocol
    let data: [UInt8]
}

struct ResponderError: Error {
    let reason: String

    init(reason: String) { self.reason = reason }
    init(code: Int32) { reason = String(cString: avahi_strerror(code)) }

    static let refused: ResponderError = ResponderError(reason: "Avahi refused a request")

    static func check(_ code: Int32) throws(ResponderError) {
        if code < 0 { throw ResponderError(code: code) }
    }
}

/// Keeps something of Avahi's alive, and its responder with it, until the last reference goes.
final class Lease {
    private let end: () -> Void

    init(end: @escaping () -> Void) { self.end = end }
    deinit { end() }
}

/// What a browser's C callback is given to find its way back.
final class Subscriber {
    private let changed: (DNSRecordChange) -> Void
    private let failed: () -> Void

    init(changed: @escaping (DNSRecordChange) -> Void, failed: @escaping () -> Void) {
        self.changed = changed
        self.failed = failed
    }

    var context: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    static func deliver(
        _ event: AvahiBrowserEvent, over transport: AvahiProtocol, to context: UnsafeMutableRawPointer?,
        data: () -> [UInt8]?
    ) {
        guard let context else { return }
        let subscriber = Unmanaged<Subscriber>.fromOpaque(context).takeUnretainedValue()
        if event == AVAHI_BROWSER_FAILURE { subscriber.failed() }
        guard event == AVAHI_BROWSER_NEW || event == AVAHI_BROWSER_REMOVE, let data = data() else { return }
        let answer = DNSAnswer(transport: transport, data: data)
        subscriber.changed(DNSRecordChange(isPresent: event == AVAHI_BROWSER_NEW, answer: answer))
    }
}

let bothTransports: AvahiProtocol = AvahiProtocol(AVAHI_PROTO_UNSPEC)
let internetClass: UInt16 = UInt16(AVAHI_DNS_CLASS_IN)

extension DNSRecord {
    /// Our names are random, so the probe for a conflict, which takes most of a second, is left out.
    var publishFlags: AvahiPublishFlags {
        let ownName = [AVAHI_PUBLISH_UNIQUE, AVAHI_PUBLISH_NO_PROBE, AVAHI_PUBLISH_ALLOW_MULTIPLE]
        let flags = (type == .pointer ? [] : ownName) + [AVAHI_PUBLISH_USE_MULTICAST]
        return AvahiPublishFlags(rawValue: flags.reduce(0) { $0 | $1.rawValue })
    }
}
