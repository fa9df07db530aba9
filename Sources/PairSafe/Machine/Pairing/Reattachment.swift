import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Lets safes follow a new pairing when the old link is lost, so that two good halves are never stranded.
struct Reattachment {
    let machine: MachineCore
    let conversation: Conversation
    let partner: PartnerID
    let name: String

    /// Whoever asked claims every safe. The other claims back those that match, once their person agrees.
    func run(isOurWish: Bool) throws {
        let all = machine.store.state.safes
        let offered = try trade(claiming: isOurWish ? all : [])
        var isAgreed = true
        if !isOurWish && !offered.isEmpty {
            let text =
                "\(name) holds the other half of \(Self.names(offered)). Open with this machine of theirs from now on?"
            isAgreed = try conversation.call.ask(Question(.reattach, text)) == .yes
        }
        let answered = try trade(claiming: isAgreed ? offered : [])
        let moved = isOurWish ? answered : isAgreed ? offered : []
        if !moved.isEmpty { try machine.store.update { $0.reattach(moved.map(\.id), to: partner, named: name) } }
        try conversation.exchange(.stored)
        conversation.call.person.notice(
            .reattached, moved.isEmpty ? "No safe was reattached." : "Reattached \(Self.names(moved)).")
    }

    /// Returns the safes of which the other machine has proved to hold the other half.
    private func trade(claiming safes: [KnownSafe]) throws -> [KnownSafe] {
        let session = conversation.session
        let own = safes.flatMap { safe in
            ((try? machine.halves(of: safe)) ?? []).map { Claim(session: session, safe: safe.id, epoch: $0, half: $1) }
        }
        conversation.connection.send(.claims(own))
        guard case .claims(let claims) = try conversation.receive() else { throw ProtocolError.outOfTurn }
        let byMark = Dictionary(claims.map { ($0.mark, $0) }) { first, _ in first }
        return machine.store.state.safes.filter { safe in
            safe.epochs.contains { epoch in
                byMark[Claim.mark(session: session, epoch: epoch)]?.isValid(
                    session: session, safe: safe.id, epoch: epoch) == true
            }
        }
    }

    private static func names(_ safes: [KnownSafe]) -> String { listed(safes.prefix(5).map(\.name), of: safes.count) }
}
