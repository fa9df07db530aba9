/// Who leads and who follows, when two people look at pictures together. Nobody follows without having said yes.
package enum Fellowship: Equatable, Sendable {
    package enum Effect: Equatable, Sendable {
        case send(SharedLook)
        case ask, withdrawQuestion
        /// The partner has said yes, and needs to be shown what is on our screen.
        case lead
        case show(SharedLook.View)
        case partnerLeft
    }

    case apart, inviting, invited, leading, following

    /// Our person invites, or ends whatever there is.
    package mutating func toggle() -> [Effect] {
        let before = exchange(&self, with: self == .apart ? .inviting : .apart)
        return before == .apart ? [.send(.invite)] : [.send(.leave)] + (before == .invited ? [.withdrawQuestion] : [])
    }

    package mutating func answer(isYes: Bool) -> [Effect] {
        guard self == .invited else { return [] }
        self = isYes ? .following : .apart
        return [.send(isYes ? .accept : .leave)]
    }

    /// Steps can cross on the wire, so one that is out of place is passed over.
    package mutating func receive(_ step: SharedLook) -> [Effect] {
        switch (self, step) {
        case (.apart, .invite):
            self = .invited
            return [.ask]
        // Two invitations have crossed, and the partner gives up theirs in the same way.
        case (.inviting, .invite):
            self = .apart
            return [.partnerLeft]
        case (.inviting, .accept):
            self = .leading
            return [.lead]
        case (.following, .show(let view)):
            return [.show(view)]
        case (.apart, .leave):
            return []
        case (_, .leave):
            return exchange(&self, with: .apart) == .invited ? [.withdrawQuestion] : [.partnerLeft]
        case (_, .invite), (_, .accept), (_, .show):
            return []
        }
    }
}
