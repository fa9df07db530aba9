import PairSafeBase
import PairSafeProtocol

struct SafeChoice {
    let meeting: Meeting
    private var conversation: Conversation { meeting.conversation }

    /// Both get a menu, and the first choice is offered to the other. If two choices cross, the initiator's is first.
    func choose(among ids: [SafeID]) throws -> SafeID {
        let safes = ids.compactMap(meeting.store.state.safe).sorted { $0.name < $1.name }
        let deadline = conversation.call.deadline
        let declined = PairSafeError(.refused, .declined, "No safe was opened: you did not agree on one.")
        let menu = conversation.pose(Question(.safe, "Which safe?", form: .choice(safes.map(\.name))))
        let heard = Result { try conversation.hear(menu, until: deadline) }
        menu.withdraw()

        var ours: SafeID?
        var message: Message
        switch try heard.get() {
        case .message(let first):
            message = first
        case .answer(.choice(let index)) where safes.indices.contains(index):
            ours = safes[index].id
            conversation.connection.send(.choice(safes[index].id))
            message = try nextMessage(until: deadline)
        case .answer:
            throw declined
        }
        if let ours, message != .choice(ours), conversation.session.role == .initiator {
            message = try nextMessage(until: deadline)
        }
        guard case .choice(let id) = message, let theirs = safes.first(where: { $0.id == id }) else {
            throw ProtocolError.outOfTurn
        }
        if id == ours { return id }
        guard ours == nil || conversation.session.role == .responder else { throw ProtocolError.outOfTurn }

        let offer = conversation.pose(Question(.safe, "\(meeting.partner.name) chose \(theirs.name). Open it?"))
        defer { offer.withdraw() }
        guard case .answer(.yes) = try conversation.hear(offer, until: deadline) else { throw declined }
        conversation.connection.send(.choice(id))
        return id
    }

    private func nextMessage(until deadline: Duration) throws -> Message {
        guard case .message(let message) = try conversation.hear(nil, until: deadline) else {
            throw PairSafeError.unanswered
        }
        return message
    }
}
