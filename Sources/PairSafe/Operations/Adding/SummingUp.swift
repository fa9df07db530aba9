import Synchronization

/// Stands before a person who is shown a summary, and keeps back the notices that would come for each of many files.
/// Those about a file that could not be added always pass.
final class SummingUp: BlockingPerson {
    private static let mostOfOneKind: Int = 3

    private let person: any BlockingPerson
    private let counts: Mutex<[NoticeCode: Int]> = Mutex([:])

    private init(_ person: any BlockingPerson) { self.person = person }

    static func run<Value>(if isWanted: Bool, _ call: CallContext, _ work: (CallContext) throws -> Value) rethrows
        -> Value
    {
        guard isWanted else { return try work(call) }
        let filter = SummingUp(call.person)
        defer { filter.tellOfTheRest() }
        return try work(
            CallContext(person: filter, cancellation: call.cancellation, via: call.rendezvous, on: call.scheduler))
    }

    func notify(_ event: Event) {
        if case .notice(let text, _) = event, let code = NoticeCode(rawValue: text) {
            if code == .duplicate { return }
            if code == .renamed || code == .emptyFolder, count(code) > Self.mostOfOneKind { return }
        }
        person.notify(event)
    }

    func ask(_ question: Question, answered: @escaping @Sendable (Answer) -> Void) -> @Sendable () -> Void {
        person.ask(question, answered: answered)
    }

    private func count(_ code: NoticeCode) -> Int {
        counts.withLock { counts in
            counts[code, default: 0] += 1
            return counts[code, default: 0]
        }
    }

    private func tellOfTheRest() {
        func rest(_ code: NoticeCode) -> Int { counts.withLock { $0[code, default: 0] } - Self.mostOfOneKind }
        if case let more = rest(.emptyFolder), more > 0 {
            person.notice(.emptyFolder, "Left out \(counted(more, "more empty folder")).")
        }
        if case let more = rest(.renamed), more > 0 {
            person.notice(.renamed, "Gave a number to \(counted(more, "more file")) whose name was taken.")
        }
    }
}
