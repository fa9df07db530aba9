import PairSafeCrypto

/// Replacing both halves. The old ones stay until the new ones are known to be durable on both machines; if the
/// safe locks in between, the next opening finishes or ignores the change. A throw is final.
package struct Rekey {
    package enum Effect {
        case send(Message)
        /// Make our new half durable beside the old.
        case store(Half, HalfExchange.Outcome)
        /// Both machines have stored theirs: shred the old half, and write with the new key.
        case dropOldHalf
        case finish
    }

    package enum Fault: Error { case limitReached }

    private enum State {
        case idle
        case exchanging(HalfExchange, Half)
        case awaitingStored, awaitingReady, failed
    }

    /// The number of the epoch that both machines are known to write with.
    package private(set) var epoch: UInt32
    private var state: State = .idle
    private let session: Session
    private let safe: SafeID
    private let kind: SafeKind

    package init(session: Session, safe: SafeID, rules: SafeRules, epoch: UInt32) {
        (self.session, self.safe, kind, self.epoch) = (session, safe, rules.kind, epoch)
    }

    /// Call with the partner's yes. If both asked at once, one rekey serves both, and nothing is returned to send.
    package mutating func start(from asked: UInt32) -> [Message] {
        guard case .idle = state, asked == epoch else { return [] }
        let half = Half.random()
        let exchange = HalfExchange(
            session: session, safe: safe, kind: kind, half: half, epoch: nil, newNumber: epoch + 1)
        state = .exchanging(exchange, half)
        return exchange.opening
    }

    package mutating func receive(_ message: Message, isGranted: Bool) throws -> [Effect] {
        let before = state
        state = .failed
        switch (before, message) {
        case (.idle, .newKeys) where isGranted:
            guard epoch < Limits.rekeys else { throw Rekey.Fault.limitReached }
            state = .idle
            return try start(from: epoch).map(Effect.send) + receive(message, isGranted: isGranted)
        case (.exchanging(var exchange, let half), _):
            let turn = try exchange.receive(message)
            state = turn.outcome == nil ? .exchanging(exchange, half) : .awaitingStored
            return turn.replies.map(Effect.send) + (turn.outcome.map { [.store(half, $0), .send(.stored)] } ?? [])
        case (.awaitingStored, .stored):
            state = .awaitingReady
            return [.dropOldHalf, .send(.ready)]
        case (.awaitingReady, .ready):
            (state, epoch) = (.idle, epoch + 1)
            return [.finish]
        case (.idle, _), (.awaitingStored, _), (.awaitingReady, _), (.failed, _):
            throw ProtocolError.outOfTurn
        }
    }

    /// Forgets a half that is not yet stored. The later steps hold no secret, and may still be finished.
    package mutating func wipe() {
        switch state {
        case .idle, .exchanging: state = .failed
        case .awaitingStored, .awaitingReady, .failed: break
        }
    }
}
