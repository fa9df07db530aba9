import PairSafeCrypto
import PairSafeProtocol

/// Takes the durable steps of a `Rekey`.
struct Rekeyer: Sendable {
    private let context: SessionContext
    private let permissions: Permissions
    private let inbox: OpenInbox
    private let rekey: Guarded<Rekey>
    /// The epoch that was stored last, and the newest whose rekey our person has been told of.
    private let progress: Guarded<(stored: Epoch?, told: UInt32)>

    init(_ context: SessionContext, permissions: Permissions, inbox: OpenInbox) {
        let (safe, epoch) = (context.safe, context.keys.epochs.current)
        (self.context, self.permissions, self.inbox) = (context, permissions, inbox)
        rekey = Guarded(
            Rekey(session: context.conversation.session, safe: safe.id, rules: safe.rules, epoch: epoch),
            by: context.life
        ) { $0.wipe() }
        progress = Guarded((nil, epoch), by: context.life)
    }

    func run(during call: CallContext) throws {
        let before = progress.look(\.told)
        guard context.keys.epochs.current < Limits.rekeys else { throw Rekey.Fault.limitReached }
        guard inbox.isEmpty else {
            throw PairSafeError(
                .failed, "inbox-not-empty",
                "New halves could not read the drops in the inbox. Accept or discard them first; \"pairsafe drop SAFE --discard\" also discards damaged ones."
            )
        }
        guard try call.ask(.rekey) == .yes else { throw PairSafeError(.refused, .declined, "Nothing was changed.") }
        try permissions.request(.rekey, during: call)
        // Sent under the monitor, so that no answer to the partner's first step can overtake ours.
        rekey.update { $0.start(from: before).forEach(context.connection.send) }
        try progress.hear(during: call) { $0.told > before ? () : nil }
    }

    func handle(_ message: Message) throws {
        let (safe, store, isGranted) = (context.safe, context.store, permissions.hasGrantedRekey)
        for effect in try rekey.update({ try $0.receive(message, isGranted: isGranted) }) {
            switch effect {
            case .send(let message):
                context.connection.send(message)
            case .store(let half, let joined):
                var epoch = try context.keys.epochs.prepare(joined.key, half: half, partner: joined.partner)
                epoch.partnersHybridKey = joined.hybridKey
                try store.store(half, of: safe, epoch: epoch)
                try store.update {
                    $0.changeSafe(safe.id) { $0.epochs = $0.epochs.filter { $0.number < epoch.number } + [epoch] }
                }
                context.keptHalves.add(half, of: epoch)
                progress.update { $0.stored = epoch }
            case .dropOldHalf:
                guard let epoch = progress.update({ $0.stored.take() }) else { throw ProtocolError.outOfTurn }
                context.keptHalves.forgetAll(but: epoch)
                try store.settle(safe.id, on: epoch)
                context.keys.epochs.startWriting(with: epoch)
                context.items.log.note(.rekeyed, by: .both)
            case .finish:
                context.person.notice(.rekeyed, "Both halves are new. Old copies of them no longer open this safe.")
                permissions.endRekey()
                progress.update { $0.told += 1 }
            }
        }
    }
}
