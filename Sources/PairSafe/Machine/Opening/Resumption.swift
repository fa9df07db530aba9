import PairSafeProtocol
import PairSafeSystem

/// What makes an opening the sequel to one that a failed link has locked.
struct Resumption: Sendable {
    let reads: ReadBudget?
    /// Stands in for the person, who may still be typing for the prompt that has gone.
    let person: DistractedPerson

    /// Nothing that needs a half has crossed yet.
    func confirm(at meeting: Meeting) throws {
        let question = meeting.conversation.pose(
            Question(.reopen, "\(meeting.partner.name) is back.", isUnforeseen: true))
        defer { question.withdraw() }
        // The partner's machine may go ahead meanwhile, and its messages wait their turn.
        let answer = try meeting.conversation.connection.wait(unless: meeting.conversation.call.cancellation) {
            question.answer
        }
        guard answer == .yes else { throw PairSafeError.cancelled }
        person.noteAttention()
    }
}

/// Leaves every question undecided until the person has answered the one about reopening.
final class DistractedPerson: BlockingPerson {
    private let person: any BlockingPerson
    private let isAttentive: Monitor<Bool>

    init(_ call: CallContext) { (person, isAttentive) = (call.person, Monitor(false, on: call.scheduler)) }

    func noteAttention() { isAttentive.withLock { $0 = true } }

    func notify(_ event: Event) { person.notify(event) }

    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void {
        if question.topic == .reopen || isAttentive.withLock({ $0 }) { return person.ask(question, answered: answered) }
        answered(.undecided)
        return {}
    }
}
