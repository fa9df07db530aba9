import PairSafeCrypto
import PairSafeProtocol

/// Decides which handshakes may go on to reveal a key: one for each other machine, or one in all when pairing.
struct HandshakeGate {
    private let own: Hello
    /// Whom we have sent a hello and not yet heard from, once for each connection.
    private var greeted: [InstanceName] = []
    private var engaged: Set<InstanceName> = []
    private var ignored: Set<InstanceName> = []
    /// Handshakes that have revealed our key.
    private(set) var reveals: Int = 0

    init(own: Hello) { self.own = own }

    /// True if the words may be guessed at no more, and no earlier handshake can still succeed.
    var isExhausted: Bool { isSpent && engaged.isEmpty }
    private var isSpent: Bool { own.intent == .pair && reveals >= Timing.attempts }

    func isOpen(to peer: InstanceName?) -> Bool {
        if own.intent == .pair { return engaged.isEmpty && !isSpent }
        return peer.map { !engaged.contains($0) && !ignored.contains($0) } ?? true
    }

    mutating func greet(_ peer: InstanceName) { greeted.append(peer) }

    mutating func endGreeting(_ peer: InstanceName) {
        if let index = greeted.firstIndex(of: peer) { greeted.remove(at: index) }
    }

    /// Of two connections that cross, the one that the lower name dialled is kept.
    mutating func admit(_ peer: InstanceName, as role: Role) -> Bool {
        let losesCrossing = role == .responder && own.instance < peer && greeted.contains(peer)
        guard isOpen(to: peer), !losesCrossing else { return false }
        engaged.insert(peer)
        reveals += 1
        return true
    }

    mutating func release(_ peer: InstanceName) { engaged.remove(peer) }
    mutating func ignore(_ peer: InstanceName) { ignored.insert(peer) }
}
