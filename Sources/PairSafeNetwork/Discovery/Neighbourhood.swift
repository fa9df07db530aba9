import PairSafeSystem

/// The instances heard of. Only so many are followed at once; in a crowd they take turns, so none can shut out another.
final class Neighbourhood {
    private static let mostKnown: Int = 512
    private static let mostFollowed: Int = 64
    private static let turn: Duration = .milliseconds(250)

    private struct Name: Hashable {
        let instance: String
        let interface: Int32
    }

    /// Whether an instance had to be ignored. Avahi will not tell of it again.
    private(set) var hasOverflowed: Bool = false
    private var transports: [Name: Set<Int32>] = [:]
    private var waiting: [Name] = []
    private var followed: [(name: Name, since: Duration, neighbour: Neighbour)] = []
    private var hasDepartures: Bool = false

    /// Only takes note, since it runs inside Avahi.
    func note(_ change: DNSRecordChange, of instance: String, on interface: Int32) {
        let name = Name(instance: instance, interface: interface)
        guard change.isPresent else {
            if transports[name]?.remove(change.answer.transport) != nil { hasDepartures = true }
            return
        }
        if transports[name] == nil {
            guard transports.count < Self.mostKnown else {
                hasOverflowed = true
                return
            }
            waiting.append(name)
        }
        transports[name, default: []].insert(change.answer.transport)
    }

    func forget(interface: Int32) {
        for name in transports.keys where name.interface == interface { transports[name] = [] }
        hasDepartures = true
    }

    /// Begins and ends following. `follow` gives nil for an interface that has gone.
    func advance(now: Duration, follow: (String, Int32) throws(ResponderError) -> Neighbour?) throws(ResponderError) {
        if hasDepartures {
            hasDepartures = false
            transports = transports.filter { !$0.value.isEmpty }
            waiting.removeAll { transports[$0] == nil }
            followed.removeAll { transports[$0.name] == nil }
        }
        for _ in 0..<min(waiting.count, Self.mostFollowed) {
            if followed.count == Self.mostFollowed {
                guard now - followed[0].since >= Self.turn else { return }
                waiting.append(followed.removeFirst().name)
            }
            let name = waiting.removeFirst()
            if let neighbour = try follow(name.instance, name.interface) { followed.append((name, now, neighbour)) }
        }
    }

    func sightings(repeating: Bool) -> [Sighting] { followed.flatMap { $0.neighbour.sightings(repeating: repeating) } }
}
