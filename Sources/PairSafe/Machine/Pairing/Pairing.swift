import PairSafeProtocol

/// Compares three words with a stranger, and remembers them.
struct Pairing: MachineOperation {
    let machine: MachineCore
    let call: CallContext

    func run(reattach: Bool) throws -> PartnerInfo {
        try machine.occupied {
            let conversation = try meetStranger()
            return try conversation.guarded {
                let (introduction, link) = try machine.introduce(in: conversation, wantsReattach: reattach)
                let id = try store.update { state in
                    let id = state.link(link, name: introduction.name)
                    state.changePartner(id) { $0.protection = max($0.protection, conversation.session.protection) }
                    return id
                }
                try conversation.exchange(.stored)
                try store.keepOnly(link, of: id)
                if reattach || introduction.wantsReattach {
                    try Reattachment(machine: machine, conversation: conversation, partner: id, name: introduction.name)
                        .run(isOurWish: reattach)
                }
                conversation.connection.close()
                let state = store.state
                return state.partner(id).map(state.info) ?? PartnerInfo(name: introduction.name, state: .paired)
            }
        }
    }

    /// Returns once both people have confirmed the words.
    private func meetStranger() throws -> Conversation {
        let search = PeerFinder(for: .pair, call: call, in: machine.environment)
        defer { search.stop() }
        while true {
            let conversation = try search.next().conversation
            do {
                try conversation.guarded {
                    let words =
                        try conversation.session.words
                        ?? conversation.run(
                            WordsExchange(session: conversation.session), until: call.scheduler.now + Timing.handshake)
                    try conversation.compare(words, because: .pairing)
                }
                return conversation
            } catch  where isBreakOff(error) {
                call.person.noticeBrokenAttempt()
            }
        }
    }
}

/// True if the other side vanished or misbehaved, rather than saying why it stopped.
func isBreakOff(_ error: any Error) -> Bool {
    if case ConnectionEnd.aborted = error { return false }
    return error is ConnectionEnd || error is ProtocolError
}
