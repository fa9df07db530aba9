import CAvahi

/// A responder inside this process, through libavahi-core.
final class EmbeddedResponder: Responder {
    /// For each interface and transport.
    private static let mostCachedRecords: UInt32 = 4096

    private static let calls: CoreCalls? = {
        var calls = CoreCalls()
        guard load_core_calls(&calls) == 1 else { return nil }
        calls.set_log_function { _, _ in }
        return calls
    }()

    private(set) var hasFailed: Bool = false
    private let calls: CoreCalls
    private let server: OpaquePointer
    private let loop: EventLoop

    init(on loop: EventLoop, hostName: String, interface: String?) throws(ResponderError) {
        guard let calls = Self.calls else { throw ResponderError(reason: "libavahi-core7 is not installed") }
        var config = AvahiServerConfig()
        _ = calls.server_config_init(&config)
        config.host_name = avahi_strdup(hostName)
        config.allow_interfaces = interface.flatMap { avahi_string_list_add(nil, $0) }
        defer {
            avahi_free(config.host_name)
            avahi_string_list_free(config.allow_interfaces)
        }
        config.allow_point_to_point = interface == nil ? 0 : 1
        config.n_cache_entries_max = Self.mostCachedRecords
        config.enable_wide_area = 0
        (config.publish_addresses, config.publish_domain) = (0, 0)
        (config.publish_hinfo, config.publish_workstation) = (0, 0)
        // As the daemon does by default, so that a storm of queries cannot make us flood the link.
        (config.ratelimit_interval, config.ratelimit_burst) = (1_000_000, 1000)

        var code: Int32 = 0
        guard let server = calls.server_new(loop.api, &config, nil, nil, &code) else {
            guard code == AVAHI_ERR_NO_NETWORK else { throw ResponderError(code: code) }
            throw ResponderError(reason: "UDP port 5353 cannot be opened; another program may hold it")
        }
        self.calls = calls
        self.server = server
        self.loop = loop
    }

    /// Also sends the goodbyes that are still queued.
    deinit { calls.server_free(server) }

    func publish(_ records: [DNSRecord], on interface: Int32) throws(ResponderError) -> Lease {
        guard let group = calls.s_entry_group_new(server, nil, nil) else { throw .refused }
        let lease = Lease { self.calls.s_entry_group_free(group) }
        defer { withExtendedLifetime(lease) {} }
        for record in records {
            let entry = calls.record_new_full(record.name, internetClass, record.type.rawValue, DNSRecord.secondsToLive)
            guard let entry else { throw .refused }
            defer { calls.record_unref(entry) }
            try ResponderError.check(calls.rdata_parse(entry, record.data, record.data.count))
            try ResponderError.check(
                calls.server_add(server, group, interface, bothTransports, record.publishFlags, entry))
        }
        try ResponderError.check(calls.s_entry_group_commit(group))
        return lease
    }

    func browse(
        _ name: String, _ type: DNSRecordType, on interface: Int32, changed: @escaping (DNSRecordChange) -> Void
    ) throws(ResponderError) -> Lease {
        guard let key = calls.key_new(name, internetClass, type.rawValue) else { throw .refused }
        defer { calls.key_unref(key) }
        let subscriber = Subscriber(changed: changed) { self.hasFailed = true }
        let deliver: AvahiSRecordBrowserCallback = { _, _, transport, event, record, _, context in
            Subscriber.deliver(event, over: transport, to: context) { record.flatMap(EmbeddedResponder.data(of:)) }
        }
        let browser = calls.s_record_browser_new(
            server, interface, bothTransports, key, AVAHI_LOOKUP_USE_MULTICAST, deliver, subscriber.context)
        guard let browser else { throw .refused }
        return Lease { withExtendedLifetime(subscriber) { self.calls.s_record_browser_free(browser) } }
    }

    private static func data(of record: UnsafeMutablePointer<AvahiRecord>) -> [UInt8]? {
        var buffer = [UInt8](repeating: 0, count: DNSRecord.largestData)
        // A record that does not fit gives (size_t)-1.
        guard let size = calls?.rdata_serialize(record, &buffer, buffer.count), size >= 0 else { return nil }
        return Array(buffer.prefix(size))
    }
}
