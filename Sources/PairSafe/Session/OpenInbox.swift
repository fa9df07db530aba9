import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Does what `InboxExchange` decides.
struct OpenInbox: Sendable {
    private struct State {
        var exchange: InboxExchange
        var question: Cancellation?
        var accept: (@Sendable (Inbox, [InboxExchange.Accepted]) -> Void)?
    }

    private let context: SessionContext
    /// Nil if neither machine has a drop.
    private let store: Inbox?
    private let questions: PartnerQuestions
    private let state: Guarded<State>

    init(_ context: SessionContext, store: Inbox?, exchange: InboxExchange, questions: PartnerQuestions) {
        (self.context, self.store, self.questions) = (context, store, questions)
        state = Guarded(State(exchange: exchange), by: context.life) { state in
            state.exchange.wipe()
            state.accept = nil
        }
    }

    /// One of our own that is damaged or did not arrive is not waiting, but may yet be mended.
    var isEmpty: Bool {
        state.look(\.exchange.waiting.isEmpty) && store?.ids(droppedBy: context.safe.side).isEmpty != false
    }

    func whenAccepted(_ accept: @escaping @Sendable (Inbox, [InboxExchange.Accepted]) -> Void) {
        state.update { $0.accept = accept }
    }
    func ask() { step { $0.ask() } }
    func forget(_ id: ItemID) { step { $0.forget(id) } }

    func handle(_ message: Message) throws {
        for case .delete(let id, let receipt) in try step({ try $0.receive(message) }) {
            try store?.drops.remove([id, receipt])
            forget(id)
        }
    }

    func drops() throws -> [Drop] {
        let waiting = state.look { Array($0.exchange.waiting.values) }
        try context.keys.checkOpen()
        return described(waiting)
    }

    /// Once both have agreed, the drops are part of what a `sync` waits for.
    func awaitAccepted(during call: CallContext) throws {
        try state.hear(during: call) { $0.exchange.isUnderWay ? nil : () }
    }

    func accept(during call: CallContext) throws {
        guard let before = state.look({ $0.exchange.waiting.isEmpty ? nil : $0.exchange.setbacks }) else { return }
        step { $0.agree(askingAgain: true) }
        if state.look({ $0.exchange.partnersShares == nil }) { context.noticeWaiting() }
        let isAgreed = try state.hear(until: call.deadline, during: call) { $0.exchange.partnerAgrees(since: before) }
        guard isAgreed == true else {
            let (code, why): (FailureCode, String) =
                isAgreed == nil ? (.noAnswer, "did not answer in time") : (.declined, "said no")
            throw PairSafeError(.refused, code, "\(context.partner) \(why). The drops stay in the inbox.")
        }
        guard case let left = try state.hear(during: call, { $0.exchange.dropsLeft(since: before) }), left > 0 else {
            return
        }
        throw PairSafeError(
            .failed, "not-accepted",
            "\(counted(left, "drop")) could not be taken in; the dropper's screen says why. The rest are items now.")
    }

    func discard(_ drops: [Drop]) throws {
        let (ids, receipts) = (drops.compactMap { ItemID(hex: $0.id) }, state.look(\.exchange.receipts))
        guard state.look({ ids.allSatisfy($0.exchange.isMine) }) else {
            throw PairSafeError(
                .refused, "not-yours", "Only \(context.partner) can discard what they dropped. Nothing was discarded.")
        }
        for id in ids {
            guard let receipt = receipts[id] else { continue }
            try store?.drops.remove([id, receipt])
            forget(id)
        }
    }

    /// Messages are sent under the monitor, before a call that this step ends can lock the safe.
    @discardableResult
    private func step(_ change: (inout InboxExchange) throws -> [InboxExchange.Effect]) rethrows -> [InboxExchange
        .Effect]
    {
        let (effects, question, accept) = try state.update { state in
            let effects = try change(&state.exchange)
            for case .send(let message) in effects { context.connection.send(message) }
            for case .ask in effects { state.question = Cancellation() }
            return (effects, state.question ?? Cancellation(), state.accept)
        }
        for effect in effects {
            switch effect {
            case .send, .delete:
                break
            case .ask(let waiting):
                questions.ask(Question(accepting: described(waiting), with: context.partner), unless: question) {
                    answer in
                    step { $0.answer(isYes: answer == .yes) }
                }
            case .dropQuestion:
                question.cancel()
            case .withdrawQuestion:
                questions.withdrawAll()
                question.cancel()
            case .takeIn(let drops):
                context.scheduler.spawn("inbox") {
                    if let store { accept?(store, drops) }
                    step { $0.endTakingIn() }
                }
            case .tellOfRefusal:
                context.person.notice(.inbox, "\(context.partner) left the drops in the inbox.")
            }
        }
        return effects
    }

    private func described(_ waiting: [WaitingDrop]) -> [Drop] {
        waiting.map {
            Drop(
                id: $0.seal.id.hex, size: $0.size, dropped: $0.date,
                isMine: DropSeal.dropper(of: $0.seal.id) == context.safe.side)
        }
        .sorted { ($0.dropped, $0.id) < ($1.dropped, $1.id) }
    }
}
