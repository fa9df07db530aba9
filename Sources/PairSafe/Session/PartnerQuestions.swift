import PairSafeProtocol

/// The questions that the partner has put on our screen.
struct PartnerQuestions: Sendable {
    private let context: SessionContext
    private let state: Guarded<(open: [Cancellation], quietUntil: Duration)>

    init(_ context: SessionContext) { (self.context, state) = (context, Guarded(([], .zero), by: context.life)) }

    /// Returns at once. The answer is nil if the question was withdrawn, or the safe locked.
    func ask(
        _ question: Question, unless withdrawal: Cancellation = Cancellation(),
        then act: @escaping @Sendable (Answer?) -> Void
    ) {
        state.update { $0.open.append(withdrawal) }
        context.scheduler.spawn("ask") {
            let call = context.conversation.call.cancelled(by: withdrawal)
            let answer = try? context.life.lifetime.during {
                try call.pause(until: state.look(\.quietUntil))
                return try call.ask(question)
            } onCancel: {
                withdrawal.cancel()
            }
            state.update { $0.open.removeAll { $0 === withdrawal } }
            act(answer)
        }
    }

    /// All go, the latest first, or one that was queued would take the first one's place on the screen, and the yes
    /// that was meant for that.
    func withdrawAll() {
        let open = state.update { state in
            state.quietUntil = context.scheduler.now + Consent.pauseAfterWithdrawal
            return state.open
        }
        for question in open.reversed() { question.cancel() }
    }
}
