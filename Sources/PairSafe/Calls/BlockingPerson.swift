import Synchronization

/// `Person` for the library's own threads, which block rather than await.
package protocol BlockingPerson: Sendable {
    func notify(_ event: Event)

    /// Returns at once, with a way to withdraw the question.
    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void
}

extension BlockingPerson {
    func notice(_ code: NoticeCode, _ message: String) { notify(.notice(code: code.rawValue, message: message)) }
    func notice(_ failure: PairSafeError) { notify(.notice(code: failure.code, message: failure.message)) }

    func noticeSkipped(_ name: [UInt8], _ reason: String) { notice(.skipped, "Skipped \(readable(name)): \(reason).") }

    func noticeBrokenAttempt() {
        notice(.attemptFailed, "An attempt was broken off before the words were confirmed. Forget those words.")
    }

    func noticeRenamed(_ name: [UInt8], to newName: [UInt8]) {
        notice(.renamed, "The safe holds another \(readable(name)), so this one is kept as \(readable(newName)).")
    }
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
