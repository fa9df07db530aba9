import PairSafeCrypto
import PairSafeProtocol
import PairSafeSystem

extension PeerFinder {
    private static let mostHandshakes: Int = 48

    func accept(_ stream: any ByteStream) {
        guard enlist(stream, as: .responder) else { return }
        call.scheduler.spawn("handshake") { self.shakeHands(on: stream, as: .responder, expecting: nil) }
    }

    /// In a flood a caller makes way. Those that we dialled are bounded already, and stay.
    func enlist(_ stream: any ByteStream, as role: Role) -> Bool {
        let dropped = state.withLock { state -> (any ByteStream)? in
            guard state.isLooking else { return stream }
            state.handshakes.append((stream, role, false))
            let callers = state.handshakes.indices.filter { state.handshakes[$0].role == .responder }
            guard role == .responder, callers.count > Self.mostHandshakes else { return nil }
            return state.handshakes.remove(at: Self.leastDeserving(of: callers, in: state)).stream
        }
        dropped?.close()
        return dropped !== stream
    }

    /// One from the address with the most callers, so that a flood displaces only itself; an address that we are
    /// dialling is spared among equals. Of those a silent one, and otherwise one by chance, since dropping the oldest
    /// would always catch a partner on a slow link.
    private static func leastDeserving(of callers: [Int], in state: State) -> Int {
        let origins = callers.map { state.handshakes[$0].stream.origin }
        let dialled = Set(state.targets.map(\.address.host))
        let counts = Dictionary(origins.map { ($0, 1) }, uniquingKeysWith: +)
        let weights = origins.map { 2 * counts[$0, default: 0] - (dialled.contains($0) ? 1 : 0) }
        let most = weights.max()
        let crowd = zip(callers, weights).filter { $1 == most }.map(\.0)
        let silent = crowd.dropLast(mostHandshakes / 4).first { !state.handshakes[$0].hasSpoken }
        return silent ?? crowd[Int(randomNumber(below: UInt32(crowd.count)))]
    }

    func shakeHands(on stream: any ByteStream, as role: Role, expecting expected: InstanceName?) {
        var admitted: InstanceName?
        var found: Found?
        do {
            let deadline = call.scheduler.now + Timing.handshake
            if let session = try agreeKeys(
                on: stream, as: role, expecting: expected, until: deadline, admitted: &admitted)
            {
                found = try recognise(Connection(stream: stream, session: session, on: call.scheduler))
            }
        } catch {
            note(Obstacle(error))
        }
        let (isTaken, wasLooking) = state.update { state in
            let isListed = state.handshakes.contains { $0.stream === stream }
            state.handshakes.removeAll { $0.stream === stream }
            let isTaken = found != nil && isListed && state.isLooking && state.found == nil
            if isTaken { state.found = found } else if let admitted { state.gate.release(admitted) }
            return (isTaken, state.isLooking)
        }
        guard !isTaken else { return }
        stream.close()
        if admitted != nil && wasLooking && hello.intent == .pair { call.person.noticeBrokenAttempt() }
    }

    /// Nil if the gate turned the other side away, which happens before any key is revealed.
    private func agreeKeys(
        on stream: any ByteStream, as role: Role, expecting expected: InstanceName?, until deadline: Duration,
        admitted: inout InstanceName?
    ) throws -> Session? {
        var handshake = Handshake(role: role, hello: hello, negotiation: Negotiation(offering: protection))
        if let expected { state.withLock { $0.gate.greet(expected) } }
        defer { if let expected { state.withLock { $0.gate.endGreeting(expected) } } }
        if let opening = handshake.opening {
            guard state.withLock({ $0.gate.isOpen(to: expected) }) else { return nil }
            try stream.write(opening)
        }
        let (message, peer) = try readOpening(from: stream, as: role, until: deadline)
        let isAdmitted = state.withLock { state in
            guard let index = state.handshakes.firstIndex(where: { $0.stream === stream }) else { return false }
            state.handshakes[index].hasSpoken = true
            return state.isLooking && state.gate.admit(peer.instance, as: role)
        }
        guard isAdmitted else { return nil }
        admitted = peer.instance
        func answer(messageStarting start: [UInt8]) throws -> Session? {
            var message = start
            while case let missing = try handshake.bytesMissing(from: message), missing > 0 {
                message += try stream.read(missing, until: deadline, on: call.scheduler)
            }
            let (reply, session) = try handshake.receive(message)
            if let reply { try stream.write(reply) }
            return session
        }
        return try answer(messageStarting: message) ?? answer(messageStarting: [])
    }

    private func readOpening(from stream: any ByteStream, as role: Role, until deadline: Duration) throws -> (
        [UInt8], Hello
    ) {
        var message = try stream.read(Hello.prefix.count, until: deadline, on: call.scheduler)
        do {
            try Hello.checkPrefix(of: message)
        } catch {
            guard case .otherVersion = error, role == .responder else { throw error }
            try stream.write(Hello.prefix)
            stream.finishWriting()
            // Closing with the rest unread would reset the stream, and our answer could be lost.
            _ = try? stream.read(Allowance.stranger.frame, until: deadline, on: call.scheduler)
            throw error
        }
        message += try stream.read(Handshake.openingSize - message.count, until: deadline, on: call.scheduler)
        return (message, try hello.counterpart(in: message))
    }

    private func recognise(_ connection: Connection) throws -> Found? {
        let conversation = Conversation(connection: connection, call: call)
        guard hello.intent == .meet else { return Found(conversation: conversation, recognition: nil, links: []) }
        guard let partners = state.withLock({ $0.partners }) else { return nil }
        do {
            let recognition = try Recognition(
                session: connection.session, identity: partners.identity, links: partners.links)
            let outcome = try conversation.run(recognition, until: call.scheduler.now + Timing.handshake)
            return Found(conversation: conversation, recognition: outcome, links: partners.links)
        } catch {
            connection.close()
            throw error
        }
    }
}
