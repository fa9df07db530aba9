import PairSafeProtocol

/// Counts one command's comparisons of words between partners that did not end in two yeses.
final class WordsBudget {
    private var failures: Int = 0

    func check() throws {
        guard failures < Timing.attempts else { throw PairSafeError.tooManyAttempts }
    }

    func compare(in conversation: Conversation, because reason: WordsReason, asking decision: Decision = .words) throws
    {
        try check()
        failures += 1
        do {
            let words = try conversation.run(
                WordsExchange(session: conversation.session), until: conversation.call.deadline)
            try conversation.compare(words, because: reason, asking: decision)
        } catch  where isBreakOff(error) {
            conversation.call.person.noticeBrokenAttempt()
            throw error
        }
        failures -= 1
    }
}
