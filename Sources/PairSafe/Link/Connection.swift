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
        var goodbye: [Frame] = [.leave]
        var datagrams: (any DatagramPath)?
        var whenEnded: (@Sendable (ConnectionEnd) -> Void)?

        /// The deadline is checked here too, in case the process was stopped and the reader has not yet woken.
        mutating func end(at now: Duration) -> ConnectionEnd? {
            end ?? (channel.presence.holds(at: now) ? nil : .silent)
        }

        /// Nil if there is nothing to write.
        mutating func work(at now: Duration) -> (frames: [Frame], isLast: Bool, isRunningDry: Bool)? {
            if let end { return (end == .left ? channel.framesToSend(at: now) + goodbye : [], true, false) }
            let frames = channel.framesToSend(at: now)
            return frames.isEmpty ? nil : (frames, false, channel.isRunningDry)
        }

        func roomForBulk() throws -> Int? {
            if let end { throw end }
            return channel.wantsMoreBulk ? channel.pieceSize : nil
        }
    }

    let session: Session
    let scheduler: any Scheduler
    let changes: ChangeFeed = ChangeFeed()
    let nearbyProbe: NearbyProbe
    private let stream: any ByteStream
    private let state: Monitor<State>
    /// For the thread that writes, for those that wait for a message, and for those that wait for anything else.
    private let bells: (writer: Bell, listeners: Bell, others: Bell)

    init(stream: any ByteStream, session: Session, on scheduler: any Scheduler) {
        self.stream = stream
        self.session = session
        self.scheduler = scheduler
        nearbyProbe = NearbyProbe(on: scheduler)
        state = Monitor(State(channel: Channel(now: scheduler.now)), on: scheduler)
        bells = (Bell(on: scheduler), Bell(on: scheduler), Bell(on: scheduler))
        scheduler.spawn("read") { self.read() }
        scheduler.spawn("write") { self.write() }
    }

    var end: ConnectionEnd? { state.withLock { $0.end(at: scheduler.now) } }
    var roundTrip: Duration { state.withLock { $0.channel.presence.lag(at: scheduler.now) } }

    var isSlow: Bool { state.withLock { $0.isSlow } }
    var wasPeerIdle: Bool { state.withLock { $0.channel.wasPeerIdle } }
    private var allowance: Allowance { state.withLock { $0.channel.allowance } }

    func trust() {
        state.withLock { $0.channel.trust() }
        ringAll()
    }

    /// Makes a blocked `receive` look at its interruption again.
    func wake() { bells.listeners.ring() }

    /// Waits for an echoed heartbeat. From then on, two seconds of silence end the connection.
    func requirePresence() throws {
        try bells.others.wait {
            try state.withLock { state -> Void? in
                if let end = state.end(at: scheduler.now) { throw end }
                return state.channel.presence.tighten(at: scheduler.now) ? () : nil
            }
        }
        startPulses()
    }

    /// Returns their route, if the system offers one. A second call starts nothing.
    @discardableResult
    func startPulses() -> (any DatagramPath)? {
        let (datagrams, isNew) = state.withLock { state -> ((any DatagramPath)?, Bool) in
            guard state.end == nil, state.datagrams == nil else { return (state.datagrams, false) }
            state.datagrams = stream.openDatagramPath()
            return (state.datagrams, true)
        }
        if isNew, let datagrams { scheduler.spawn("pulse") { self.exchangePulses(over: datagrams) } }
        return datagrams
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
        try bells.others.wait { try state.withLock { try $0.roomForBulk() } }
    }

    /// Nil at the deadline, or if the connection is over.
    func roomForBulk(until deadline: Duration) -> Int? {
        try? bells.others.wait(until: deadline) { try state.withLock { try $0.roomForBulk() } }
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
            let wake = try bells.listeners.wait(until: deadline, unless: cancellation) { () -> Wake? in
                if isInterrupted() { return .interrupted }
                return try state.withLock { state in
                    let hadArrivals = state.channel.hasArrivals
                    if let message = try state.channel.nextMessage() { return .message(message) }
                    if let end = state.end { throw end }
                    // Consuming part of a message earns the sender credit, which the writer must wake to send.
                    return hadArrivals ? .progress : nil
                }
            }
            switch wake {
            case .message(.piece), .message(.early), .interrupted, nil:
                if state.withLock({ $0.channel.isCreditPressing }) { bells.writer.ring() }
            case .message, .progress: bells.writer.ring()
            }
            switch wake {
            case .message(.abort(let reason)): throw ConnectionEnd.aborted(reason)
            case .message(let message): return message
            case .progress: continue
            case .interrupted, nil: return nil
            }
        }
    }

    /// Waits for something of our own, which must `wake` us, and leaves the messages where they are.
    func wait<Value>(unless cancellation: Cancellation, for outcome: () -> Value?) throws -> Value? {
        try bells.listeners.wait(until: nil, unless: cancellation) {
            if let end = state.withLock({ $0.end }) { throw end }
            return outcome()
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
    func leave(isIdle: Bool = false) {
        if isIdle, session.features.contains(.idleNews) { state.withLock { $0.goodbye = [.idle, .leave] } }
        finish(.left)
    }

    /// Sends what is queued, says goodbye, and waits until that is done.
    func close() {
        drain()
        leave()
        waitUntilClosed()
    }

    /// Gives what is queued a moment to be sent.
    func drain() {
        _ = bells.others.wait(until: scheduler.now + Timing.presence) {
            state.withLock { $0.end != nil || !$0.channel.hasUnsent ? () : nil }
        }
    }

    func waitUntilClosed() { bells.others.wait { state.withLock { $0.isClosed ? () : nil } } }

    private func ringAll() { for bell in [bells.writer, bells.listeners, bells.others] { bell.ring() } }

    /// A sender may hold the monitor that `whenEnded` takes, so another thread tells of an end that it causes.
    private func enqueue(_ step: (inout Channel) throws(ProtocolError) -> Void) {
        let (end, hasFrames) = state.withLock { state -> (ConnectionEnd?, Bool) in
            do throws(ProtocolError) {
                if state.end == nil { try step(&state.channel) }
                return (nil, state.channel.hasFramesToSend)
            } catch {
                (state.end, state.closesAt) = (state.end(at: scheduler.now) ?? .broken(error), scheduler.now)
                return (state.end, false)
            }
        }
        if hasFrames { bells.writer.ring() }
        if let end { scheduler.spawn("end") { self.finish(end) } }
    }

    private func finish(_ reason: ConnectionEnd) {
        let now = scheduler.now
        let (end, handler, datagrams) = state.withLock { state in
            let end = state.end(at: now) ?? reason
            if state.end == nil { state.closesAt = end == .left ? now + Self.linger : now }
            state.end = end
            return (end, state.whenEnded.take(), state.datagrams.take())
        }
        ringAll()
        handler?(end)
        datagrams?.close()
        if end != .left { stream.close() }
    }

    private func write() {
        var cipher = FrameCipher(key: session.sendingKey)
        var output: [UInt8] = []
        while true {
            let due = state.withLock { $0.channel.presence.isLost ? nil : $0.channel.presence.nextHeartbeat }
            let work = bells.writer.wait(until: due) { state.withLock { $0.work(at: scheduler.now) } }
            guard let work else { continue }
            if work.isRunningDry { bells.others.ring() }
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
                let (hasPeerLeft, hasFrames, hasArrivals) = try state.withLock { state in
                    try state.channel.receive(frame, at: scheduler.now)
                    return (state.channel.hasPeerLeft, state.channel.hasFramesToSend, state.channel.hasArrivals)
                }
                if hasFrames { bells.writer.ring() }
                if hasArrivals && !frames.hasWholeFrame { bells.listeners.ring() }
                if case .echo = frame { ringAll() }
                if hasPeerLeft { throw ConnectionEnd.peerLeft }
            }
            finish(.silent)
        } catch {
            finish((error as? ProtocolError).map(ConnectionEnd.broken) ?? error as? ConnectionEnd ?? .dropped)
        }
        stream.close()
        state.withLock { $0.isClosed = true }
        bells.others.ring()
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
