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
            let news = ["\(name) holds the other half of \(Self.names(offered))."] + losses(moving: offered)
            let text = news.joined(separator: " ") + " Open with this machine of theirs from now on?"
            isAgreed = try conversation.call.ask(Question(.reattach, text)) == .yes
        }
        let answered = try trade(claiming: isAgreed ? offered : [])
        let moved = isOurWish ? answered : isAgreed ? offered : []
        if isOurWish || !moved.isEmpty { try record(moved) }
        try conversation.exchange(.stored)
        conversation.call.person.notice(
            .reattached, moved.isEmpty ? "No safe was reattached." : "Reattached \(Self.names(moved)).")
    }

    /// This is the one way back to a partner whose program can be asked nothing, so what that program lacks is given up.
    private func record(_ moved: [KnownSafe]) throws {
        let (losses, noLongerNearby) = (losses(moving: moved), noLongerNearby(moving: moved))
        try machine.store.update { state in
            if !moved.isEmpty { state.reattach(moved.map(\.id), to: partner, named: name) }
            state.changePartner(partner) { $0.protection = conversation.session.protection }
            for safe in noLongerNearby { state.changeSafe(safe.id) { $0.rules.isNearby = false } }
        }
        if !losses.isEmpty { conversation.call.person.notice(.downgraded, losses.joined(separator: " ")) }
    }

    private func losses(moving moved: [KnownSafe]) -> [String] {
        let (session, state, ended) = (conversation.session, machine.store.state, noLongerNearby(moving: moved))
        let wasStronger = (moved.map(\.partner) + [partner]).compactMap(state.partner).contains {
            $0.protection > session.protection
        }
        let lack = ProtectionWording(session: session, own: machine.environment.protection, partner: name).lack
        return [
            lack.flatMap { wasStronger ? "Reattaching leaves you less protection than before: \($0)." : nil },
            ended.isEmpty ? nil : "It ends the nearby rule for \(Self.names(ended)), which \(name)'s pairsafe lacks.",
        ].compactMap(\.self)
    }

    private func noLongerNearby(moving moved: [KnownSafe]) -> [KnownSafe] {
        guard !conversation.session.features.contains(.nearby) else { return [] }
        return machine.store.state.safes.filter { $0.rules.isNearby && ($0.partner == partner || moved.contains($0)) }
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
