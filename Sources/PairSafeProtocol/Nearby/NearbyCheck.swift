import PairSafeCrypto

/// Whether a link is short: no router on it, and one of several challenges answered within a bound.
package struct NearbyCheck: Sendable {
    package enum Verdict: Equatable, Sendable {
        case near
        case unanswered
        case routed
        case slow(quickest: Duration)
    }

    /// What a datagram is sent with. Every router lowers it, and nobody can send a higher one.
    package static let hopLimit: Int = 255
    package static let bound: Duration = .milliseconds(10)
    /// Many, and close together, because Wi-Fi is slow at first and then by fits.
    private static let challenges: Int = 40
    private static let interval: Duration = .milliseconds(25)

    package private(set) var nextDue: Duration
    private var sentAt: [UInt64: Duration] = [:]
    private var isRouted: Bool = false
    private var quickest: Duration?

    package init(now: Duration) { nextDue = now }

    /// The challenge to send now, if one is due.
    package mutating func challenge(at now: Duration) -> Pulse? {
        guard now >= nextDue, sentAt.count < Self.challenges else { return nil }
        let number = randomBytes(8).reduce(0) { $0 << 8 | UInt64($1) }
        (sentAt[number], nextDue) = (now, now + Self.interval)
        return .challenge(number)
    }

    package mutating func receiveResponse(_ number: UInt64, hopLimit: Int?, at now: Duration) {
        guard let sent = sentAt[number] else { return }
        if hopLimit == Self.hopLimit { quickest = min(quickest ?? now - sent, now - sent) } else { isRouted = true }
    }

    /// Nil while the link may yet pass.
    package func verdict(at now: Duration) -> Verdict? {
        if let quickest, quickest <= Self.bound { return .near }
        guard sentAt.count == Self.challenges, now >= nextDue else { return nil }
        return quickest.map(Verdict.slow) ?? (isRouted ? .routed : .unanswered)
    }
}
