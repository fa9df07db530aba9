/// Whether the other machine is still there, judged by when we *sent* what came back. Holding frames back and
/// trickling them out therefore gains nothing.
package struct Presence {
    /// Once true, it stays true.
    package private(set) var isLost: Bool = false

    private var grace: Duration = Timing.patience
    private var stream: Heartbeats
    private var pulses: Heartbeats
    private var newestPulseEchoed: UInt64 = 0

    package init(now: Duration) {
        stream = Heartbeats(every: Timing.heartbeat, now: now)
        pulses = Heartbeats(every: Timing.pulse, now: now)
    }

    package var nextHeartbeat: Duration { stream.nextDue }
    package var nextPulse: Duration { pulses.nextDue }
    /// Of the stream. Nil until the first echo.
    package var roundTrip: Duration? { stream.roundTrip }

    /// The stream's round trip, or more while it is stalled.
    package func lag(at now: Duration) -> Duration { max(roundTrip ?? .zero, stream.longestWait(at: now)) }

    /// Pulses bridge a stall of the stream, but do not make up for a dead one.
    package var deadline: Duration {
        min(max(stream.provenAt, pulses.provenAt) + grace, stream.provenAt + Timing.patience)
    }

    package mutating func holds(at now: Duration) -> Bool {
        if now >= deadline { isLost = true }
        return !isLost
    }

    /// Shortens the grace to that of an open safe. Declines, for now, unless a recent heartbeat has come back.
    package mutating func tighten(at now: Duration) -> Bool {
        guard holds(at: now), roundTrip != nil, now + Timing.heartbeat < stream.provenAt + Timing.presence else {
            return false
        }
        grace = Timing.presence
        return true
    }

    /// The number of the heartbeat to send on the stream now, if one is due.
    package mutating func heartbeat(at now: Duration) -> UInt64? { holds(at: now) ? stream.take(at: now) : nil }

    package mutating func receiveEcho(_ number: UInt64, at now: Duration) throws(ProtocolError) {
        guard holds(at: now) else { return }
        guard stream.receiveEcho(number, at: now) else { throw .outOfTurn }
    }

    /// The pulse to send now, if one is due.
    package mutating func pulse(at now: Duration) -> Pulse? {
        holds(at: now) ? pulses.take(at: now).map(Pulse.heartbeat) : nil
    }

    /// Returns the answer, if any. A network repeats and reorders datagrams, so a stale one is no fault.
    package mutating func receive(_ pulse: Pulse, at now: Duration) -> Pulse? {
        guard holds(at: now) else { return nil }
        switch pulse {
        case .heartbeat(let number):
            guard number > newestPulseEchoed else { return nil }
            newestPulseEchoed = number
            return .echo(number)
        case .echo(let number):
            _ = pulses.receiveEcho(number, at: now)
            return nil
        case .challenge, .response:
            return nil
        }
    }
}
