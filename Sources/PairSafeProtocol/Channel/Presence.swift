/// Whether the other machine is still there, judged by when we *sent* what came back. Holding frames back and
/// trickling them out therefore gains nothing.
package struct Presence {
    package private(set) var nextHeartbeat: Duration
    /// Nil until the first echo.
    package private(set) var roundTrip: Duration?
    /// Once true, it stays true.
    package private(set) var isLost: Bool = false

    private var provenAt: Duration
    private var grace: Duration = Timing.patience
    private var lastNumber: UInt64 = 0
    private var unanswered: [(number: UInt64, sentAt: Duration)] = []

    package init(now: Duration) {
        nextHeartbeat = now
        provenAt = now
    }

    package var deadline: Duration { provenAt + grace }

    package mutating func holds(at now: Duration) -> Bool {
        if now >= deadline { isLost = true }
        return !isLost
    }

    /// Shortens the grace to that of an open safe. Declines, for now, unless a recent heartbeat has come back.
    package mutating func tighten(at now: Duration) -> Bool {
        guard holds(at: now), roundTrip != nil, now + Timing.heartbeat < provenAt + Timing.presence else {
            return false
        }
        grace = Timing.presence
        return true
    }

    /// The number of the heartbeat to send now, if one is due.
    package mutating func heartbeat(at now: Duration) -> UInt64? {
        guard holds(at: now), now >= nextHeartbeat else { return nil }
        nextHeartbeat = now + Timing.heartbeat
        lastNumber += 1
        unanswered.append((lastNumber, now))
        return lastNumber
    }

    package mutating func receiveEcho(_ number: UInt64, at now: Duration) throws(ProtocolError) {
        guard let index = unanswered.firstIndex(where: { $0.number == number }) else { throw .outOfTurn }
        guard holds(at: now) else { return }
        provenAt = unanswered[index].sentAt
        roundTrip = now - provenAt
        unanswered.removeFirst(index + 1)
    }
}
