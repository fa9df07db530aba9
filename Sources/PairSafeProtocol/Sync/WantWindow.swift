/// Bounds the bytes that have been asked for and not yet received. Wants are served strictly in order, so whatever is
/// asked for now is what a change of name will have to wait behind.
package struct WantWindow: Sendable {
    private static let smallest: Int = 32 << 10
    /// The window is what arrived in this time, and in one round trip more.
    private static let horizon: Duration = .milliseconds(300)
    private static let tick: Duration = .milliseconds(20)

    private var recent: [(time: Duration, bytes: Int)] = []
    private var outstanding: Int = 0

    package init() {}

    package mutating func ask(_ bytes: Int) { outstanding += bytes }

    /// For bytes that will not come.
    package mutating func cancel(_ bytes: Int) { outstanding -= bytes }

    package mutating func receive(_ bytes: Int, at now: Duration) {
        outstanding -= bytes
        if let last = recent.last, now - last.time < Self.tick {
            recent[recent.count - 1].bytes += bytes
        } else {
            recent.append((now, bytes))
        }
    }

    /// How much more to ask for. It is none until that is a quarter of the window, which keeps the wants few.
    package mutating func room(at now: Duration, roundTrip: Duration) -> Int {
        recent.removeFirst(recent.prefix { now - $0.time > Self.horizon + roundTrip }.count)
        let size = max(Self.smallest, recent.reduce(0) { $0 + $1.bytes })
        return size - outstanding >= size / 4 ? size - outstanding : 0
    }
}
