/// Our heartbeats on one route, and what their echoes have proved.
struct Heartbeats {
    private(set) var nextDue: Duration
    /// When the newest heartbeat that came back was sent.
    private(set) var provenAt: Duration
    /// Nil until the first echo.
    private(set) var roundTrip: Duration?

    private let interval: Duration
    private var lastNumber: UInt64 = 0
    private var unanswered: [(number: UInt64, sentAt: Duration)] = []

    init(every interval: Duration, now: Duration) {
        self.interval = interval
        nextDue = now
        provenAt = now
    }

    /// How long the oldest heartbeat that is still out has been away.
    func longestWait(at now: Duration) -> Duration { now - (unanswered.first?.sentAt ?? now) }

    /// The number of the heartbeat to send now, if one is due.
    mutating func take(at now: Duration) -> UInt64? {
        guard now >= nextDue else { return nil }
        nextDue = now + interval
        lastNumber += 1
        // A firewall may swallow a route's heartbeats for hours.
        unanswered.removeAll { $0.sentAt + Timing.patience < now }
        unanswered.append((lastNumber, now))
        return lastNumber
    }

    /// False if that heartbeat was never sent, or is no newer than one already echoed.
    mutating func receiveEcho(_ number: UInt64, at now: Duration) -> Bool {
        guard let index = unanswered.firstIndex(where: { $0.number == number }) else { return false }
        provenAt = unanswered[index].sentAt
        roundTrip = now - provenAt
        unanswered.removeFirst(index + 1)
        return true
    }
}
