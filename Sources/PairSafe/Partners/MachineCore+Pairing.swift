import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

extension MachineCore {
    package func pair(reattach: Bool, call: CallContext) throws -> PartnerInfo {
        try occupied {
            let conversation = try meetStranger(call)
            return try conversation.guarded {
                let (introduction, link) = try introduce(in: conversation, wantsReattach: reattach)
                let id = try store.update { $0.link(link, name: introduction.name) }
                try conversation.exchange(.stored)
                try keepOnly(link, of: id)
                if reattach || introduction.wantsReattach {
                    try Reattachment(machine: self, conversation: conversation, partner: id, name: introduction.name)
                        .run(isOurWish: reattach)
                }
                conversation.connection.close()
                let state = store.state
                return state.partner(id).map(state.info) ?? PartnerInfo(name: introduction.name, state: .paired)
            }
        }
    }

    func introduce(in conversation: Conversation, wantsReattach: Bool = false) throws -> IdentityExchange.Outcome {
        conversation.connection.trust()
        return try conversation.run(
            IdentityExchange(
                session: conversation.session, identity: identityKey(), name: store.state.name,
                wantsReattach: wantsReattach))
    }

    /// Call once the partner is known to hold `link` durably. Erasing the others shuts out an old machine's copy.
    func keepOnly(_ link: PartnerLink, of partner: PartnerID) throws {
        guard (store.state.partner(partner)?.links.count ?? 0) > 1 else { return }
        try store.update { $0.changePartner(partner) { $0.links = [link] } }
    }

    /// Returns once both people have confirmed the words.
    private func meetStranger(_ call: CallContext) throws -> Conversation {
        let search = PeerFinder(for: .pair, call: call, network: environment.network)
        defer { search.stop() }
        while true {
            let conversation = try search.next().conversation
            do {
                try conversation.guarded { try conversation.compare(conversation.session.words, because: .pairing) }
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
