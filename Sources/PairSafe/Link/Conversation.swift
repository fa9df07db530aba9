import PairSafeProtocol

/// A connection as one call uses it: step by step, with that call's person and timeout.
struct Conversation: Sendable {
    let connection: Connection
    let call: CallContext

    var session: Session { connection.session }

    /// Runs `body`. If it throws, the other machine is told why and the connection is closed.
    func guarded<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch {
            abort(error)
            throw error
        }
    }

    func abort(_ error: any Error) {
        if !(error is ConnectionEnd) { connection.send(.abort(PairSafeError(explaining: error).abortReason)) }
        connection.close()
    }

    /// By default it waits as long as the other machine is there, since that may be busy with its disk.
    func receive(until deadline: Duration? = nil) throws -> Message {
        guard let message = try connection.receive(until: deadline, unless: call.cancellation) else {
            throw ConnectionEnd.silent
        }
        return message
    }

    func expect(_ message: Message, until deadline: Duration? = nil) throws {
        guard try receive(until: deadline) == message else { throw ProtocolError.outOfTurn }
    }

    /// Says `message`, and waits for the other machine to say the same.
    func exchange(_ message: Message, until deadline: Duration? = nil) throws {
        connection.send(message)
        try expect(message, until: deadline)
    }

    func run<Exchange: Dialogue>(_ dialogue: inout Exchange, until deadline: Duration? = nil) throws -> Exchange.Outcome
    {
        dialogue.opening.forEach(connection.send)
        while true {
            let turn = try dialogue.receive(receive(until: deadline))
            turn.replies.forEach(connection.send)
            if let outcome = turn.outcome { return outcome }
        }
    }

    func run<Exchange: Dialogue>(_ dialogue: Exchange, until deadline: Duration? = nil) throws -> Exchange.Outcome {
        var dialogue = dialogue
        return try run(&dialogue, until: deadline)
    }

    enum Heard {
        case answer(Answer)
        case message(Message)
    }

    func pose(_ question: Question) -> OpenQuestion {
        OpenQuestion(question, to: call.person) { [connection] in connection.wake() }
    }

    /// Our person's answer or the other machine's next message, whichever comes first.
    func hear(_ question: OpenQuestion?, until deadline: Duration) throws -> Heard {
        let message = try connection.receive(until: deadline, unless: call.cancellation) { question?.answer != nil }
        if let message { return .message(message) }
        guard let answer = question?.answer else { throw PairSafeError.unanswered }
        return .answer(answer)
    }

    /// Trades verdicts; without a question, ours is yes. Returns false as soon as either is no.
    func bothAgree(_ question: Question?) throws -> Bool {
        let deadline = call.deadline
        var open = question.map(pose)
        defer { open?.withdraw() }
        if open == nil { connection.send(.verdict(true)) }
        var hasTheirYes = false
        while open != nil || !hasTheirYes {
            switch try hear(open, until: deadline) {
            case .answer(let answer):
                open = nil
                connection.send(.verdict(answer == .yes))
                guard answer == .yes else { return false }
            case .message(.verdict(let isYes)) where !hasTheirYes:
                guard isYes else { return false }
                hasTheirYes = true
            case .message:
                throw ProtocolError.outOfTurn
            }
        }
        return true
    }

    func compare(_ words: [String], because reason: WordsReason, asking decision: Decision = .words) throws {
        call.person.notify(.words(words, reason))
        try require(decision)
    }

    func require(_ decision: Decision) throws {
        guard try bothAgree(decision.question) else { throw decision.refusal }
    }
}
