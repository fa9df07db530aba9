import Synchronization

/// Keeps a long watch from saying the same thing at every round.
final class RepeatFilter: Attendant {
    private let attendant: any Attendant
    private let said: Mutex<(isWaiting: Bool, notices: [Event])> = Mutex((false, []))

    init(_ attendant: any Attendant) { self.attendant = attendant }

    func notify(_ event: Event) {
        let isRepeat = said.withLock { said in
            switch event {
            case .waiting:
                defer { said.isWaiting = true }
                return said.isWaiting
            case .notice(let code, _) where code != "synced":
                if said.notices.contains(event) { return true }
                said.notices = (said.notices + [event]).suffix(32)
                return false
            case .notice, .words, .code, .progress:
                return false
            }
        }
        if !isRepeat { attendant.notify(event) }
    }

    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void {
        attendant.ask(question, answered: answered)
    }
}
