import PairSafeSystem
import Synchronization

/// `Person` for the library's own threads, which block rather than await.
package protocol BlockingPerson: Sendable {
    func notify(_ event: Event)

    /// Returns at once, with a way to withdraw the question.
    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void
}

extension BlockingPerson {
    func notice(_ code: String, _ message: String) { notify(.notice(code: code, message: message)) }
}

struct AsyncPerson: BlockingPerson {
    let person: any Person

    func notify(_ event: Event) { person.notify(event) }

    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void {
        let task = Task { answered(await person.answer(question)) }
        return { task.cancel() }
    }
}

/// A question that is on the person's screen.
struct OpenQuestion {
    private final class Slot: Sendable {
        let answer: Mutex<Answer?> = Mutex(nil)
    }

    private let slot: Slot
    let withdraw: @Sendable () -> Void

    init(_ question: Question, to person: any BlockingPerson, whenAnswered wake: @escaping @Sendable () -> Void) {
        let slot = Slot()
        self.slot = slot
        withdraw = person.ask(question) { answer in
            slot.answer.withLock { $0 = answer }
            wake()
        }
    }

    var answer: Answer? { slot.answer.withLock { $0 } }
}
