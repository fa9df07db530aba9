import PairSafeSystem

/// Keeps a search going: picks a responder, replaces one that lets us down, and follows the machine's interfaces.
final class Discovery {
    private enum Kind { case daemon, embedded }

    /// How often the interfaces are listed and the search is judged.
    private static let checkInterval: Duration = .milliseconds(250)
    /// Sightings are repeated, since a dial can fail while an address is new or a listener is busy.
    private static let repeatInterval: Duration = .seconds(1)
    private static let daemonPatience: Duration = .seconds(1)
    private static let crowdPatience: Duration = .seconds(3)
    private static let longestStart: Duration = .seconds(2)

    private let clock: SystemScheduler = SystemScheduler()
    private let advertisement: Advertisement
    private let interface: String?
    private let loop: EventLoop
    private var current: (search: Search, kind: Kind, since: Duration)?

    static func start(
        advertising advertisement: Advertisement, interface: String?, sighted: @escaping @Sendable (Sighting) -> Void
    ) throws(NetworkError) -> any NetworkActivity {
        guard ServiceRecords.canCarry(advertisement) else {
            throw .discoveryUnavailable(reason: "the advertisement does not fit DNS-SD")
        }
        let doorbell: Doorbell
        do { doorbell = try Doorbell() } catch { throw .discoveryUnavailable(reason: error.description) }
        let clock = SystemScheduler()
        let outcome = Monitor<Result<Void, ResponderError>?>(nil, on: clock)
        let worker = Worker("discovery", wake: doorbell.ring) { worker in
            do throws(ResponderError) {
                let discovery = Discovery(advertisement, interface, on: try EventLoop(wokenBy: doorbell))
                try discovery.begin(trying: .daemon, then: .embedded)
                outcome.update { $0 = .success(()) }
                discovery.run(as: worker, sighted: sighted)
            } catch {
                outcome.update { $0 = .failure(error) }
            }
        }
        // A frozen daemon holds the thread until D-Bus gives up. The caller need not wait for that.
        if case .failure(let error) = outcome.wait(until: clock.now + longestStart, { $0 }) {
            throw .discoveryUnavailable(reason: error.reason)
        }
        return worker
    }

    private init(_ advertisement: Advertisement, _ interface: String?, on loop: EventLoop) {
        self.advertisement = advertisement
        self.interface = interface
        self.loop = loop
    }

    private func run(as worker: Worker, sighted: (Sighting) -> Void) {
        var (nextCheck, nextRepeat) = (clock.now + Self.checkInterval, clock.now + Self.repeatInterval)
        while !worker.isStopped {
            if !loop.step(timeout: nextCheck - clock.now) { worker.pause(for: Self.checkInterval) }
            let now = clock.now
            let isRepeating = now >= nextRepeat
            if isRepeating { nextRepeat = now + Self.repeatInterval }
            do {
                for sighting in try current?.search.advance(now: now, repeating: isRepeating) ?? [] {
                    worker.report { sighted(sighting) }
                }
                guard now >= nextCheck else { continue }
                nextCheck = now + Self.checkInterval
                try check(now: now)
            } catch {
                current = nil
            }
        }
    }

    private func check(now: Duration) throws(ResponderError) {
        if isWorking(now: now) {
            if let interfaces = usableInterfaces() { try current?.search.use(interfaces) }
        } else {
            current = nil
            try begin(trying: .embedded, then: .daemon)
        }
    }

    private func isWorking(now: Duration) -> Bool {
        guard let (search, kind, since) = current, !search.hasFailed else { return false }
        if !search.hasLinks {
            current?.since = now
            return true
        }
        if kind == .daemon, !search.hasHeardItself, now - since >= Self.daemonPatience { return false }
        // A flood fills the responder's cache too. A new one starts empty and asks again, and a real peer answers at once.
        return !search.hasOverflowed || now - since < Self.crowdPatience
    }

    private func begin(trying first: Kind, then second: Kind) throws(ResponderError) {
        do { try begin(first) } catch { try begin(second) }
    }

    private func begin(_ kind: Kind) throws(ResponderError) {
        let responder: any Responder =
            switch kind {
            case .daemon: try DaemonResponder(on: loop)
            case .embedded: try EmbeddedResponder(on: loop, hostName: advertisement.instance, interface: interface)
            }
        let search = Search(advertising: advertisement, through: responder)
        try search.use(usableInterfaces() ?? [])
        current = (search, kind, clock.now)
    }

    /// Nil if they cannot be listed just now. Loopback counts, so that two processes on one machine meet anywhere.
    private func usableInterfaces() -> [NetworkInterface]? {
        try? NetworkInterface.all().filter { candidate in
            guard candidate.isUp, candidate.canMulticast, !candidate.addresses.isEmpty else { return false }
            return interface.map { $0 == candidate.name } ?? !candidate.isTunnel
        }
    }
}
