/// Paces data so that only about a quarter of a second of it is ever queued ahead of a heartbeat.
package struct SendWindow {
    private static let smallest: Int = 4 << 10

    package var allowance: Allowance = .stranger
    private(set) var sent: UInt64 = 0
    private(set) var credited: UInt64 = 0
    private var size: Int = 8 << 10
    private var quickestTrip: Duration = Timing.heartbeat
    private var frames: [(end: UInt64, sentAt: Duration, inFlight: Int)] = []

    package init() {}

    /// The most data to put in one frame. It shrinks with the window, on a slow link.
    package var frameSize: Int { min(size / 4, allowance.frame - 1) }

    package var hasRoom: Bool {
        Int(sent - credited) + Allowance.cost(ofData: frameSize) <= min(size, allowance.unconsumed)
    }

    package mutating func send(_ count: Int, at now: Duration) {
        sent += UInt64(Allowance.cost(ofData: count))
        frames.append((sent, now, Int(sent - credited)))
    }

    package mutating func receiveCredit(_ total: UInt64, at now: Duration) throws(ProtocolError) {
        guard let index = frames.firstIndex(where: { $0.end == total }) else { throw .outOfTurn }
        let (trip, inFlight) = (now - frames[index].sentAt, frames[index].inFlight)
        quickestTrip = min(quickestTrip, trip)
        let budget = quickestTrip + Timing.queueing
        if trip > budget {
            size = max(Self.smallest, min(size, Int(Double(inFlight) * (budget / trip))))
        } else if inFlight * 2 >= size {
            // Never more than this trip shows that the link can carry within the budget.
            let proven = Double(inFlight) * (budget / max(trip, .microseconds(100)))
            size = max(size, min(size + Int(total - credited), Int(proven), allowance.unconsumed))
        }
        credited = total
        frames.removeFirst(index + 1)
    }
}
