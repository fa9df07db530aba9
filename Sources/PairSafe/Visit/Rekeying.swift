import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Replacing both halves. The old ones stay until the new ones are known to be durable on both machines; if the
/// safe locks in between, the next opening finishes or ignores the change.
enum Rekeying {
    static let warning: String = "Every old copy of either half stops working, backups included: make new ones."

    case idle
    case exchanging(HalfExchange, Half)
    case awaitingStored(Epoch)
    case awaitingReady
}

extension SafeSession {
    package func rekey(cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            let before = state.withLock { $0.rekeys }
            guard keys.epoch < Limits.rekeys else { throw StoreError.limit(.rekeys) }
            guard state.withLock({ $0.inbox.isEmpty(for: safe.side) }) else {
                throw PairSafeError(
                    .failed, "inbox-not-empty",
                    "New halves could not read the drops in the inbox. Accept or discard them first; \"pairsafe drop SAFE --discard\" also discards damaged ones."
                )
            }
            guard try call.ask(Question(.rekey, "Replace both halves? \(Rekeying.warning)")) == .yes else {
                throw PairSafeError(.refused, "declined", "Nothing was changed.")
            }
            try request(.rekey, during: call)
            onListener { listener in
                // If both asked at once, one rekey serves both.
                if case .idle = listener.rekeying, self.state.withLock({ $0.rekeys }) == before {
                    listener.startRekey()
                }
            }
            _ = try hear(during: call) { $0.rekeys > before ? () : nil }
        }
    }
}

extension MessageLoop {
    fileprivate func startRekey() {
        let half = Half.random()
        let exchange = HalfExchange(
            session: visit.conversation.session, safe: visit.safe.id, kind: visit.safe.rules.kind, half: half,
            epoch: nil, newNumber: visit.keys.epoch + 1)
        exchange.opening.forEach(visit.connection.send)
        rekeying = .exchanging(exchange, half)
    }

    func handleRekey(_ message: Message) throws {
        switch (rekeying, message) {
        case (.idle, .newKeys):
            guard visit.state.withLock({ $0.consent.hasGrantedRekey }) else { throw ProtocolError.outOfTurn }
            guard visit.keys.epoch < Limits.rekeys else { throw StoreError.limit(.rekeys) }
            startRekey()
            try handleRekey(message)
        case (.exchanging(var exchange, let half), _):
            let turn = try exchange.receive(message)
            turn.replies.forEach(visit.connection.send)
            rekeying =
                try turn.outcome.map { .awaitingStored(try store(half, joined: $0)) } ?? .exchanging(exchange, half)
        case (.awaitingStored(let epoch), .stored):
            try visit.machine.store.settle(visit.safe.id, on: epoch)
            visit.keys.startWriting(with: epoch)
            visit.contents.log.note(.rekeyed, by: .both)
            visit.connection.send(.ready)
            rekeying = .awaitingReady
        case (.awaitingReady, .ready):
            rekeying = .idle
            visit.person.notice("rekeyed", "Both halves are new. Old copies of them no longer open this safe.")
            visit.state.update { state in
                state.rekeys += 1
                state.consent.hasGrantedRekey = false
            }
        case (.idle, _), (.awaitingStored, _), (.awaitingReady, _):
            throw ProtocolError.outOfTurn
        }
    }

    private func store(_ half: Half, joined: HalfExchange.Outcome) throws -> Epoch {
        let (safe, store) = (visit.safe, visit.machine.store)
        let epoch = try visit.keys.prepare(joined.key, half: half, partner: joined.partner)
        try store.store(half, of: safe, epoch: epoch)
        try store.update {
            $0.changeSafe(safe.id) { $0.epochs = $0.epochs.filter { $0.number < epoch.number } + [epoch] }
        }
        visit.connection.send(.stored)
        return epoch
    }
}
