import Synchronization

/// Keeps a long watch from saying the same thing at every round.
final class RepeatFilter: BlockingPerson {
    private let person: any BlockingPerson
    private let said: Mutex<(isWaiting: Bool, notices: [Event])> = Mutex((false, []))

    init(_ person: any BlockingPerson) { self.person = person }

    func notify(_ event: Event) {
        let isRepeat = said.withLock { said in
            switch event {
            case .waiting:
                defer { said.isWaiting = true }
                return said.isWaiting
            case .notice(let code, _) where NoticeCode(rawValue: code) != .synced:
                if said.notices.contains(event) { return true }
                said.notices = (said.notices + [event]).suffix(32)
                return false
            case .notice, .words, .code, .progress:
                return false
            }
        }
        if !isRepeat { person.notify(event) }
    }

    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void {
        person.ask(question, answered: answered)
    }
}
