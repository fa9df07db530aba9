import CAvahi
import PairSafeSystem

/// Avahi's own loop, run one step at a time.
final class EventLoop {
    let api: UnsafePointer<AvahiPoll>
    private let loop: OpaquePointer
    private let doorbell: Doorbell

    init(wokenBy doorbell: Doorbell) throws(ResponderError) {
        guard let loop = avahi_simple_poll_new() else { throw .refused }
        self.loop = loop
        self.doorbell = doorbell
        api = avahi_simple_poll_get(loop)
        // Avahi's own wake-up is lost if it comes just before a step.
        _ = api.pointee.watch_new(api, doorbell.descriptor, AVAHI_WATCH_IN, { _, _, _, _ in }, nil)
    }

    deinit { avahi_simple_poll_free(loop) }

    /// Handles one event, or waits out `timeout`. Returns false if it could do neither.
    func step(timeout: Duration) -> Bool {
        avahi_simple_poll_iterate(loop, Int32((max(timeout, .zero) / .milliseconds(1)).rounded(.up))) == 0
    }
}
