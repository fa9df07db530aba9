import PairSafeSystem

/// Keeps a search going until stopped: through the daemon while it serves us, and through an embedded responder after.
struct Discovery: Sendable {
    /// How often the interfaces are listed and the search is judged.
    private static let checkInterval: Duration = .milliseconds(250)
    /// Sightings are repeated, since a dial can fail while an address is new or a listener is busy.
    private static let repeatInterval: Duration = .seconds(1)
    private static let patience: Duration = .seconds(1)
    private static let crowdPatience: Duration = .seconds(2)

    private let clock: SystemScheduler = SystemScheduler()
    private let outcomeOfStart: Monitor<Result<Void, ResponderError>?> = Monitor(nil, on: SystemScheduler())
    private let advertisement: Advertisement
    private let interface: String?
    private let sighted: @Sendable (Sighting) -> Void
    private let doorbell: Doorbell

    init(
        advertising advertisement: Advertisement, interface: String?, sighted: @escaping @Sendable (Sighting) -> Void
    ) throws(NetworkError) {
        guard ServiceRecords.canCarry(advertisement) else {
            throw .discoveryUnavailable(reason: "the advertisement does not fit DNS-SD")
        }
        do { doorbell = try Doorbell() } catch { throw .discoveryUnavailable(reason: error.description) }
        self.advertisement = advertisement
        self.interface = interface
        self.sighted = sighted
    }

    /// Throws if neither responder can be had. Later failures are retried.
    func start() throws(NetworkError) -> any NetworkActivity {
        let worker = Worker("discovery", wake: doorbell.ring) { worker in
            while !worker.isStopped {
                useDaemon(for: worker)
                do throws(ResponderError) {
                    while !worker.isStopped { try useEmbeddedResponder(for: worker) }
                } catch {
                    outcomeOfStart.update { $0 = $0 ?? .failure(error) }
                    worker.pause(for: Self.patience)
                }
            }
        }
        if case .failure(let error) = outcomeOfStart.wait({ $0 }) {
            worker.stop()
            throw .discoveryUnavailable(reason: error.reason)
        }
        return worker
    }

    /// Each call to a frozen or swamped daemon blocks for 25 seconds, so it gets a thread that can be left behind.
    private func useDaemon(for worker: Worker) {
        let lastStep = Monitor(clock.now, on: clock)
        let client = Worker("daemon client") { client in
            guard let loop = try? EventLoop(wokenBy: doorbell), let daemon = try? DaemonResponder(on: loop) else {
                return
            }
            let report = { (sighting: Sighting) in client.report { worker.report { sighted(sighting) } } }
            try? search(through: daemon, on: loop, report: report) { search, age in
                lastStep.withLock { $0 = clock.now }
                let isServed = search.hasHeardItself || age < Self.patience
                return isServed && !search.hasOverflowed && !client.isStopped && !worker.isStopped
            }
        }
        while !client.finishes(within: Self.checkInterval), clock.now - lastStep.withLock({ $0 }) < Self.patience {}
        client.abandon()
    }

    /// A flood fills the responder's cache, so this then returns: the next responder starts empty and asks again.
    private func useEmbeddedResponder(for worker: Worker) throws(ResponderError) {
        let loop = try EventLoop(wokenBy: doorbell)
        let responder = try EmbeddedResponder(on: loop, hostName: advertisement.instance, interface: interface)
        let report = { (sighting: Sighting) in worker.report { sighted(sighting) } }
        try search(through: responder, on: loop, report: report) { search, age in
            !(search.hasOverflowed && age >= Self.crowdPatience) && !worker.isStopped
        }
    }

    /// `goesOn` is asked before each step, with the time for which the search has had an interface.
    private func search(
        through responder: any Responder, on loop: EventLoop, report: (Sighting) -> Void,
        goesOn: (ServiceBrowser, Duration) -> Bool
    ) throws(ResponderError) {
        let search = ServiceBrowser(advertising: advertisement, through: responder)
        var (linkedSince, nextCheck, nextRepeat) = (clock.now, clock.now, clock.now + Self.repeatInterval)
        while goesOn(search, clock.now - linkedSince) {
            let now = clock.now
            if now >= nextCheck {
                nextCheck = now + Self.checkInterval
                if let interfaces = usableInterfaces() { try search.use(interfaces) }
                if !search.hasLinks { linkedSince = now }
                outcomeOfStart.update { $0 = $0 ?? .success(()) }
            }
            let isRepeating = now >= nextRepeat
            if isRepeating { nextRepeat = now + Self.repeatInterval }
            for sighting in try search.advance(now: now, repeating: isRepeating) { report(sighting) }
            guard loop.step(timeout: nextCheck - clock.now), !responder.hasFailed else { throw .refused }
        }
    }

    /// Nil if they cannot be listed just now. Loopback counts, so that two processes on one machine meet anywhere.
    private func usableInterfaces() -> [NetworkInterface]? {
        try? NetworkInterface.all().filter { candidate in
            guard candidate.isUp, candidate.canMulticast, !candidate.addresses.isEmpty else { return false }
            return interface.map { $0 == candidate.name } ?? !candidate.isTunnel
        }
    }
}
