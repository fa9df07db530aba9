import PairSafeCrypto
import PairSafeNetwork
import PairSafeProtocol
import PairSafeSystem

/// Looks for the other machine by every route at once, and hands over one connection at a time.
final class PeerFinder: Sendable {
    typealias Links = [Recognition.Candidate]

    struct Found: Sendable {
        let conversation: Conversation
        /// Set when looking for partners. Its indices are into `links`.
        let recognition: Recognition.Outcome?
        let links: Links

        var sharedLinks: Links { recognition?.shared.map { links[$0] } ?? [] }
    }

    /// Whom a search for partners accepts.
    struct Partners: Sendable {
        let identity: AgreementKey
        let links: Links
    }

    struct State {
        var gate: HandshakeGate
        /// Counts the times that we began to look, so that work left from an earlier time stops.
        var round: Int = 0
        var isLooking: Bool = false
        var partners: Partners?
        var targets: [Target] = []
        var dialers: Int = 0
        var handshakes: [(stream: any ByteStream, role: Role, hasSpoken: Bool)] = []
        var beacon: Beacon?
        var found: Found?
        var obstacle: Obstacle = .nobody
    }

    let hello: Hello
    let call: CallContext
    let network: any Network
    let protection: Protection
    let state: Monitor<State>
    private let listener: Monitor<(port: UInt16, activity: any NetworkActivity)?>

    init(for intent: Intent, call: CallContext, in environment: Environment) {
        hello = Hello(intent: intent, offering: environment.protection)
        self.call = call
        (network, protection) = (environment.network, environment.protection)
        state = Monitor(State(gate: HandshakeGate(own: hello)), on: call.scheduler)
        listener = Monitor(nil, on: call.scheduler)
    }

    /// Nothing is advertised, dialled or accepted between two calls.
    func next(among partners: Partners? = nil, until deadline: Duration? = nil) throws -> Found {
        let deadline = deadline ?? call.deadline
        state.update { state in
            state.round += 1
            (state.isLooking, state.partners) = (true, partners)
        }
        defer { stopLooking() }
        let discovery = try startLooking(links: partners?.links.map(\.link) ?? [])
        defer { discovery?.stop() }
        let found = try state.wait(until: deadline, unless: call.cancellation) { state -> Found? in
            guard let found = state.found.take() else {
                guard !state.gate.isExhausted else { throw PairSafeError.tooManyAttempts }
                return nil
            }
            state.isLooking = false
            state.gate.release(found.conversation.session.peer)
            return found
        }
        guard let found else {
            throw state.withLock { $0.obstacle }.error(route: call.rendezvous.route, timeout: call.rendezvous.timeout)
        }
        return found
    }

    /// Turns that run of the other program away from now on.
    func ignore(_ peer: InstanceName) { state.withLock { $0.gate.ignore(peer) } }

    func stop() { listener.withLock { $0.take() }?.activity.stop() }

    /// Anyone can claim another version, so that is told at once but does not end the search.
    func note(_ obstacle: Obstacle) {
        let before = state.withLock { state in
            defer { state.obstacle = max(state.obstacle, obstacle) }
            return state.obstacle
        }
        guard case .otherVersion(let version) = obstacle, before <= .noHandshake else { return }
        let failure = PairSafeError(explaining: ProtocolError.otherVersion(version))
        call.person.notice(failure)
    }

    private func startLooking(links: [PartnerLink]) throws -> (any NetworkActivity)? {
        switch call.rendezvous.route {
        case .connect(let host, let port):
            let addresses = try network.resolve(host: host, port: port)
            call.person.notify(.waiting(port: port))
            for address in addresses { aim(at: Target(address: address, instance: nil)) }
            return nil
        case .listen(let address, let port):
            call.person.notify(.waiting(port: try listen(address: address, port: port, interface: nil)))
            return nil
        case .discover(let interface, let port):
            let port = try listen(address: nil, port: port ?? 0, interface: interface)
            let advertisement = Advertisement(
                instance: hello.instance.hex, port: port, text: beacon(for: links).text)
            call.person.notify(.waiting(port: port))
            return try network.discover(advertising: advertisement, interface: interface) {
                self.consider($0, links: links)
            }
        }
    }

    /// Fresh padding under the same name would show which tags are real.
    private func beacon(for links: [PartnerLink]) -> Beacon {
        state.withLock { state in
            let isCurrent = links.allSatisfy {
                state.beacon?.isWorthDialling(hello.instance, for: hello.intent, links: [$0]) == true
            }
            let beacon = (isCurrent ? state.beacon : nil) ?? Beacon(hello: hello, links: links)
            state.beacon = beacon
            return beacon
        }
    }

    private func listen(address: String?, port: UInt16, interface: String?) throws -> UInt16 {
        if let open = listener.withLock({ $0 }) { return open.port }
        let open = try network.listen(address: address, port: port, interface: interface) { self.accept($0) }
        listener.withLock { $0 = open }
        return open.port
    }

    private func consider(_ sighting: Sighting, links: [PartnerLink]) {
        guard let instance = InstanceName(hex: sighting.instance), instance != hello.instance,
            let beacon = Beacon(text: sighting.text)
        else { return }
        guard beacon.version == Hello.version else { return note(.otherVersion(beacon.version)) }
        guard beacon.isWorthDialling(instance, for: hello.intent, links: links) else { return note(.someoneElse) }
        aim(at: Target(address: sighting.address, instance: instance))
    }

    private func stopLooking() {
        let (handshakes, unclaimed) = state.update { state in
            (state.isLooking, state.partners, state.targets) = (false, nil, [])
            return (state.handshakes, state.found.take())
        }
        for handshake in handshakes { handshake.stream.close() }
        unclaimed?.conversation.connection.leave()
    }
}

extension PairSafeError {
    static let tooManyAttempts: PairSafeError = PairSafeError(
        .refused, "too-many-attempts",
        "Stopped after \(Timing.attempts) attempts that were broken off. Each one lets a listener guess at the words, "
            + "so someone on this network may be interfering. Nothing was changed. Try again, elsewhere if you can.")
}
