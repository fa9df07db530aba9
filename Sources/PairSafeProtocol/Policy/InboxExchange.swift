import PairSafeCrypto

/// The inbox during one opening. Both people are asked, and a yes hands over our shares of the partner's drops.
/// Each machine then takes in its own drops, so that none is taken in twice.
package struct InboxExchange: Sendable {
    package typealias Accepted = (id: ItemID, key: SafeKey, receipt: ItemID)

    package enum Effect: Sendable {
        case send(Message)
        /// Ask our person to accept these, and then call `answer`.
        case ask([WaitingDrop])
        /// Our person has agreed in another way.
        case dropQuestion
        /// Nothing waits any more, so the question is withdrawn.
        case withdrawQuestion
        /// Add these to the safe, oldest first. Call `forget` for each that is done, and then `endTakingIn`.
        case takeIn([Accepted])
        /// Remove a drop of the partner's from the disk, and then call `forget`.
        case delete(ItemID, receipt: ItemID)
        case tellOfRefusal
    }

    package let side: Side
    /// For this side's own drops; see `DropSeal.receipt`.
    package let receipts: [ItemID: ItemID]
    /// Both sides' drops.
    package private(set) var waiting: [ItemID: WaitingDrop]
    /// Set once the partner's person has agreed.
    package private(set) var partnersShares: [ItemID: DropShare]?
    /// Rises when the partner says no, or either machine gives up on a drop.
    package private(set) var setbacks: Int = 0
    /// Nil after the lock.
    private var ownShares: [ItemID: DropShare]?
    private var hasAgreed: Bool = false
    private var isAsking: Bool = false
    private var isTakingIn: Bool = false
    private var isStalled: Bool = false
    private let session: Session

    package init(session: Session, side: Side, drops: [(WaitingDrop, DropShare)] = [], receipts: [ItemID: ItemID] = [:])
    {
        (self.session, self.side, self.receipts) = (session, side, receipts)
        waiting = Dictionary(drops.map { drop, _ in (drop.seal.id, drop) }) { $1 }
        ownShares = Dictionary(drops.map { drop, share in (drop.seal.id, share) }) { $1 }
    }

    /// True while drops that both have accepted are still becoming items.
    package var isUnderWay: Bool { isTakingIn || hasAgreed && partnersShares != nil && !waiting.isEmpty && !isStalled }

    package func isMine(_ drop: ItemID) -> Bool { DropSeal.dropper(of: drop) == side }

    /// Nil until the partner has answered. `before` is what `setbacks` was when our person agreed.
    package func partnerAgrees(since before: Int) -> Bool? {
        partnersShares != nil || waiting.isEmpty ? true : setbacks > before ? false : nil
    }

    /// How many drops stay in the inbox; nil while more may yet be taken in.
    package func dropsLeft(since before: Int) -> Int? {
        !isTakingIn && (waiting.isEmpty || setbacks > before) ? waiting.count : nil
    }

    package mutating func receive(_ message: Message) throws(ProtocolError) -> [Effect] {
        switch message {
        case .dropShares(let offered, let asksAgain):
            guard ownShares != nil else { return [] }
            let shares = offered.compactMap { offer in offer.unwrap(in: session).map { (offer.id, $0) } }
            (partnersShares, isStalled) = (Dictionary(shares) { first, _ in first }, false)
            return (asksAgain ? ask() : []) + takeInIfAgreed()
        case .dropGone(let id, let receipt):
            guard !isMine(id), !isMine(receipt) else { throw .outOfTurn }
            return waiting[id] == nil ? [] : [.delete(id, receipt: receipt)]
        case .dropsLeft:
            defer { (setbacks, isStalled) = (setbacks + 1, true) }
            return partnersShares == nil && !isStalled && !waiting.isEmpty ? [.tellOfRefusal] : []
        default:
            throw .outOfTurn
        }
    }

    package mutating func ask() -> [Effect] {
        guard !waiting.isEmpty, !hasAgreed, !isAsking else { return [] }
        isAsking = true
        return [.ask(Array(waiting.values))]
    }

    package mutating func answer(isYes: Bool) -> [Effect] {
        isAsking = false
        return hasAgreed ? [] : isYes ? agree(askingAgain: false) : [.send(.dropsLeft)]
    }

    package mutating func agree(askingAgain: Bool) -> [Effect] {
        (hasAgreed, isStalled) = (true, isStalled && !askingAgain)
        let shares = waiting.keys.filter { !isMine($0) }.sorted().compactMap { id in
            ownShares?[id].map { OfferedShare($0, of: id, in: session) }
        }
        return (isAsking ? [.dropQuestion] : []) + [.send(.dropShares(shares, asksAgain: askingAgain))]
            + takeInIfAgreed()
    }

    /// The drop is gone from the disk: it was accepted or discarded.
    package mutating func forget(_ id: ItemID) -> [Effect] {
        waiting[id] = nil
        ownShares?[id] = nil
        return (receipts[id].map { [.send(.dropGone(id, receipt: $0))] } ?? [])
            + (waiting.isEmpty && isAsking ? [.withdrawQuestion] : [])
    }

    package mutating func endTakingIn() -> [Effect] {
        isTakingIn = false
        guard waiting.keys.contains(where: isMine) else { return [] }
        (setbacks, isStalled) = (setbacks + 1, true)
        return [.send(.dropsLeft)]
    }

    /// What was waiting is still known after the lock, so that a call does not take the inbox for emptied.
    package mutating func wipe() { (ownShares, partnersShares) = (nil, partnersShares.map { _ in [:] }) }

    private mutating func takeInIfAgreed() -> [Effect] {
        let own = waiting.values.filter { isMine($0.seal.id) }.sorted { ($0.date, $0.seal.id) < ($1.date, $1.seal.id) }
        guard hasAgreed, !isTakingIn, !own.isEmpty, let ownShares, let partnersShares else { return [] }
        isTakingIn = true
        let drops = own.map(\.seal.id).compactMap { id -> Accepted? in
            guard let ours = ownShares[id], let theirs = partnersShares[id], let receipt = receipts[id] else {
                return nil
            }
            return (id, ours.joined(with: theirs), receipt)
        }
        return [.takeIn(drops)]
    }
}
