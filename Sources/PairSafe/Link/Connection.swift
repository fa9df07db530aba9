import PairSafeProtocol
import PairSafeSystem

/// A channel on a stream. Its threads never touch a disk or a person, so nothing else can delay a heartbeat.
final class Connection: Sendable {
    /// How long the other side gets to read our goodbye. Closing sooner could reset the stream and lose it.
    private static let linger: Duration = .milliseconds(500)
    /// A read does not count suspended time, so the clock is looked at again this often.
    private static let longestRead: Duration = .milliseconds(250)

    private static let slowRoundTrip: Duration = .milliseconds(500)

    private struct State {
        var channel: Channel
        var end: ConnectionEnd?
        var closesAt: Duration?
        var isClosed: Bool = false
        var isSlow: Bool = false
        var datagrams: (any DatagramPath)?
        var whenEnded: (@Sendable (ConnectionEnd) -> Void)?

        /// The deadline is checked here too, in case the process was stopped and the reader has not yet woken.
        mutating func end(at now: Duration) -> ConnectionEnd? {
            end ?? (channel.presence.holds(at: now) ? nil : .silent)
        }

        func roomForBulk() throws -> Int? {
            if let end { throw end }
            return channel.wantsMoreBulk ? channel.pieceSize : nil
        }
    }

    let session: Session
    let scheduler: any Scheduler
    let changes: ChangeFeed = ChangeFeed()
    private let stream: any ByteStream
    private let state: Monitor<State>

    init(stream: any ByteStream, session: Session, on scheduler: any Scheduler) {
        self.stream = stream
        self.session = session
        self.scheduler = scheduler
        state = Monitor(State(channel: Channel(now: scheduler.now)), on: scheduler)
        scheduler.spawn("read") { self.read() }
        scheduler.spawn("write") { self.write() }
    }

    var end: ConnectionEnd? { state.withLock { $0.end(at: scheduler.now) } }
    var roundTrip: Duration { state.withLock { $0.channel.presence.lag(at: scheduler.now) } }

    var isSlow: Bool { state.withLock { $0.isSlow } }
    private var allowance: Allowance { state.withLock { $0.channel.allowance } }

    func trust() { state.update { $0.channel.trust() } }

    /// Makes a blocked `receive` look at its interruption again.
    func wake() { state.update { _ in } }

    /// Waits for an echoed heartbeat. From then on, two seconds of silence end the connection.
    func requirePresence() throws {
        try state.wait { state -> Void? in
            if let end = state.end(at: scheduler.now) { throw end }
            return state.channel.presence.tighten(at: scheduler.now) ? () : nil
        }
        let datagrams = state.withLock { state -> (any DatagramPath)? in
            guard state.end == nil, state.datagrams == nil else { return nil }
            state.datagrams = stream.openDatagramPath()
            return state.datagrams
        }
        if let datagrams { scheduler.spawn("pulse") { self.exchangePulses(over: datagrams) } }
    }

    /// Nil, without running `step`, once the connection is over.
    func withLiveChannel<Value>(_ step: (inout Channel, _ now: Duration) -> Value) -> Value? {
        state.withLock { state in
            let now = scheduler.now
            return state.end(at: now) == nil ? step(&state.channel, now) : nil
        }
    }

    /// Never waits. If the connection is over, the next `receive` says so.
    func send(_ message: Message) { send(encoded: [message.encoded]) }

    /// For what must not wait behind a slow link or disk: the other side reads it within two seconds, or locks.
    func sendUrgently(_ message: Message) {
        enqueue { channel throws(ProtocolError) in try channel.sendUrgently(encoded: message.encoded) }
    }

    func send(encoded messages: [[UInt8]]) {
        enqueue { channel throws(ProtocolError) in for message in messages { try channel.send(encoded: message) } }
    }

    /// Waits until little is queued, and returns how many bytes of an item to send next.
    func roomForBulk() throws -> Int {
        try state.wait { try $0.roomForBulk() }
    }

    /// Nil at the deadline, or if the connection is over.
    func roomForBulk(until deadline: Duration) -> Int? {
        try? state.wait(until: deadline) { try $0.roomForBulk() }
    }

    /// The next message, even one that arrived just before the end. Nil at the deadline or when interrupted.
    func receive(
        until deadline: Duration?, unless cancellation: Cancellation,
        interruptedBy isInterrupted: () -> Bool = { false }
    ) throws -> Message? {
        enum Wake {
            case message(Message)
            case progress, interrupted
        }
        while true {
            let wake = try state.wait(until: deadline, unless: cancellation) { state -> Wake? in
                if isInterrupted() { return .interrupted }
                let hadArrivals = state.channel.hasArrivals
                if let message = try state.channel.nextMessage() { return .message(message) }
                if let end = state.end { throw end }
                // Consuming part of a message earns the sender credit, which the writer must wake to send.
                return hadArrivals ? .progress : nil
            }
            switch wake {
            case .message(.abort(let reason)): throw ConnectionEnd.aborted(reason)
            case .message(let message): return message
            case .progress: continue
            case .interrupted, nil: return nil
            }
        }
    }

    /// `handler` runs once, at the end or now, and must not block.
    func whenEnded(_ handler: @escaping @Sendable (ConnectionEnd) -> Void) {
        let end = state.withLock { state in
            if state.end == nil { state.whenEnded = handler }
            return state.end
        }
        if let end { handler(end) }
    }

    /// Says goodbye at once, ahead of whatever is queued.
    func leave() { finish(.left) }

    /// Sends what is queued, says goodbye, and waits until that is done.
    func close() {
        drain()
        leave()
        waitUntilClosed()
    }

    /// Gives what is queued a moment to be sent.
    func drain() {
        _ = state.wait(until: scheduler.now + Timing.presence) { $0.end != nil || !$0.channel.hasUnsent ? () : nil }
    }

    func waitUntilClosed() { state.wait { $0.isClosed ? () : nil } }

    /// A sender may hold the monitor that `whenEnded` takes, so another thread tells of an end that it causes.
    private func enqueue(_ step: (inout Channel) throws(ProtocolError) -> Void) {
        let end = state.update { state -> ConnectionEnd? in
            do throws(ProtocolError) {
                if state.end == nil { try step(&state.channel) }
                return nil
            } catch {
                (state.end, state.closesAt) = (state.end(at: scheduler.now) ?? .broken(error), scheduler.now)
                return state.end
            }
        }
        if let end { scheduler.spawn("end") { self.finish(end) } }
    }

    private func finish(_ reason: ConnectionEnd) {
        let now = scheduler.now
        let (end, handler, datagrams) = state.update { state in
            let end = state.end(at: now) ?? reason
            if state.end == nil { state.closesAt = end == .left ? now + Self.linger : now }
            state.end = end
            return (end, state.whenEnded.take(), state.datagrams.take())
        }
        handler?(end)
        datagrams?.close()
        if end != .left { stream.close() }
    }

    private func write() {
        var cipher = FrameCipher(key: session.sendingKey)
        var output: [UInt8] = []
        while true {
            let due = state.withLock { $0.channel.presence.isLost ? nil : $0.channel.presence.nextHeartbeat }
            let work = state.wait(until: due) { state -> (frames: [Frame], isLast: Bool)? in
                if let end = state.end {
                    return (end == .left ? state.channel.framesToSend(at: scheduler.now) + [.leave] : [], true)
                }
                let frames = state.channel.framesToSend(at: scheduler.now)
                return frames.isEmpty ? nil : (frames, false)
            }
            guard let work else { continue }
            output.removeAll(keepingCapacity: true)
            for frame in work.frames { cipher.seal(frame, onto: &output) }
            // The reader decides why a connection ended: a goodbye may still be waiting there.
            guard (try? output.withUnsafeBytes { try stream.write($0) }) != nil else { return }
            if work.isLast { return stream.finishWriting() }
        }
    }

    private func read() {
        var frames = FrameReader(stream: stream, key: session.receivingKey)
        do {
            while let timeout = readingTimeLeft() {
                guard let frame = try frames.next(timeout: timeout, allowance: allowance) else { continue }
                let hasPeerLeft = try state.update { state in
                    try state.channel.receive(frame, at: scheduler.now)
                    return state.channel.hasPeerLeft
                }
                if hasPeerLeft { throw ConnectionEnd.peerLeft }
            }
            finish(.silent)
        } catch {
            finish((error as? ProtocolError).map(ConnectionEnd.broken) ?? error as? ConnectionEnd ?? .dropped)
        }
        stream.close()
        state.update { $0.isClosed = true }
    }

    private func readingTimeLeft() -> Duration? {
        let (left, hasChanged) = state.withLock { state in
            let (now, wasSlow) = (scheduler.now, state.isSlow)
            state.isSlow = state.channel.presence.lag(at: now) > Self.slowRoundTrip
            return ((state.closesAt ?? state.channel.presence.deadline) - now, state.isSlow != wasSlow)
        }
        if hasChanged { changes.post(.link) }
        return left > .zero ? min(left, Self.longestRead) : nil
    }
}
