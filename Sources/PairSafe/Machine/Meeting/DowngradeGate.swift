import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Stops a connection that has less protection than the two have had, unless both people agree to it.
struct DowngradeGate {
    private let conversation: Conversation
    private let wording: ProtectionWording
    /// Reattaching has lowered one record, and a former partner's link is shared too. That always takes words.
    private let isAfterReattaching: Bool
    private let isLeaving: Bool
    let isWeaker: Bool

    init(_ found: PeerFinder.Found, on machine: MachineCore) {
        let session = found.conversation.session
        // The search may have begun before another command raised a record.
        let partners = found.sharedLinks.compactMap { machine.store.state.partner($0.partner) }
        conversation = found.conversation
        wording = ProtectionWording(
            session: session, own: machine.environment.protection, partner: partners.first?.name ?? "your partner")
        isAfterReattaching = partners.contains { $0.protection == .classical }
        isLeaving = partners.contains { $0.standing == .leaving }
        isWeaker = found.recognition?.isWeaker == true || partners.contains { $0.protection > session.protection }
    }

    /// Throws if nobody can be asked.
    func refuseIfWeaker(unlessOpening isOpening: Bool) throws {
        guard isWeaker else { return }
        guard conversation.session.protection > .classical else {
            guard isAfterReattaching else { throw wording.olderThanBefore }
            guard isOpening else { throw wording.weakerSync(isLeaving: isLeaving) }
            return
        }
        guard isOpening else {
            conversation.connection.send(.abort(.weaker))
            throw wording.weakerSync(isLeaving: isLeaving)
        }
        // A partner's `sync --watch` ends here, and so uses up no attempt at the words.
        try conversation.exchange(.ready, until: conversation.call.scheduler.now + Timing.handshake)
    }

    /// Without `words`, they have just been compared for a new machine.
    func askIfWeaker(comparing words: WordsBudget?) throws {
        guard isWeaker else { return }
        let decision = wording.downgrade(withWords: words != nil)
        if conversation.session.protection == .classical {
            guard words == nil, try conversation.call.ask(decision.question) == .yes else { throw decision.refusal }
        } else if let words {
            try words.compare(in: conversation, because: .downgrade, asking: decision)
        } else {
            try conversation.require(decision)
        }
    }
}
