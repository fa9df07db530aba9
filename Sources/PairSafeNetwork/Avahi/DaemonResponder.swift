import CAvahi

/// The system's Avahi daemon, through libavahi-client.
final class DaemonResponder: Responder {
    private(set) var hasFailed: Bool = false
    private var calls: ClientCalls = ClientCalls()
    private var client: OpaquePointer?
    private let loop: EventLoop

    init(on loop: EventLoop) throws(ResponderError) {
        self.loop = loop
        guard load_client_calls(&calls) == 1 else { throw ResponderError(reason: "libavahi-client3 is not installed") }
        let changed: AvahiClientCallback = { _, state, context in
            guard state == AVAHI_CLIENT_FAILURE, let context else { return }
            Unmanaged<DaemonResponder>.fromOpaque(context).takeUnretainedValue().hasFailed = true
        }
        var code: Int32 = 0
        let context = Unmanaged.passUnretained(self).toOpaque()
        client = calls.client_new(loop.api, AVAHI_CLIENT_IGNORE_USER_CONFIG, changed, context, &code)
        guard client != nil else { throw ResponderError(code: code) }
    }

    deinit {
        if let client { calls.client_free(client) }
    }

    func publish(_ records: [DNSRecord], on interface: Int32) throws(ResponderError) -> Lease {
        guard let group = calls.entry_group_new(client, nil, nil) else { throw .refused }
        let lease = Lease { _ = self.calls.entry_group_free(group) }
        defer { withExtendedLifetime(lease) {} }
        for record in records {
            try ResponderError.check(
                calls.entry_group_add_record(
                    group, interface, bothTransports, record.publishFlags, record.name, internetClass,
                    record.type.rawValue, DNSRecord.secondsToLive, record.data, record.data.count))
        }
        try ResponderError.check(calls.entry_group_commit(group))
        return lease
    }

    func browse(
        _ name: String, _ type: DNSRecordType, on interface: Int32, changed: @escaping (DNSRecordChange) -> Void
    ) throws(ResponderError) -> Lease {
        let subscriber = Subscriber(changed: changed) { self.hasFailed = true }
        let deliver: AvahiRecordBrowserCallback = { _, _, transport, event, _, _, _, data, size, _, context in
            Subscriber.deliver(event, over: transport, to: context) {
                size <= DNSRecord.largestData ? Array(UnsafeRawBufferPointer(start: data, count: size)) : nil
            }
        }
        let browser = calls.record_browser_new(
            client, interface, bothTransports, name, internetClass, type.rawValue, AVAHI_LOOKUP_USE_MULTICAST, deliver,
            subscriber.context)
        guard let browser else { throw .refused }
        return Lease { withExtendedLifetime(subscriber) { _ = self.calls.record_browser_free(browser) } }
    }
}
