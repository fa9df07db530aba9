import PairSafeCrypto

/// How many items of a strict safe the partner may still read in this opening without our person's yes.
package struct ReadBudget: Sendable {
    package enum Effect: Equatable, Sendable {
        case send(Message)
        /// Give our parts for items that the partner is about to add.
        case giveNewParts(number: UInt32, epoch: UInt32, counters: Range<Int>)
        /// Log and show the fresh reads, call `charge`, and only then give our parts.
        case giveParts(number: UInt32, Admission)
        /// Store the new limit, and tell our person.
        case limitSet(UInt32)
    }

    package struct Admission: Equatable, Sendable {
        /// One for each read that was asked for; nil where it is refused.
        package let reads: [PartRequest.Read?]
        /// The items whose parts have not been given before.
        package let fresh: [ItemID]
        package let revived: Set<ItemID>
        fileprivate let cost: Int
    }

    /// The time from one lowering of the limit to the next. A yes counts only in the term in which it was asked for.
    package struct Term: Equatable, Sendable {
        fileprivate var cuts: Int = 0
    }

    package private(set) var limit: UInt32
    package private(set) var term: Term = Term()
    private var served: Set<ItemID> = []
    /// How many of those no question named.
    private var spent: Int = 0
    /// Unnamed reads beyond the limit that our person has allowed.
    private var grantedReads: Int = 0
    /// The items that those questions named. A yes to one of them cannot be spent on another.
    private var grantedItems: Set<ItemID> = []
    /// Removed items whose kept copies the partner may read.
    private var grantedRevivals: Set<ItemID> = []
    private var grantedLimit: UInt32?
    private var oneQuestion: OneQuestion = .unused

    /// A yes to an export covers a read once in an opening, so that exports allowed in advance do not void the limit.
    private enum OneQuestion { case unused, wanted, used }

    package init(limit: UInt32) { self.limit = limit }

    package mutating func receive(_ message: Message, given holdings: Holdings) throws(ProtocolError) -> [Effect] {
        switch message {
        case .readLimit(let new):
            guard new < limit || new == grantedLimit else { return [] }
            setLimit(new)
            return [.limitSet(new)]
        case .oneQuestion:
            if oneQuestion == .unused { oneQuestion = .wanted }
            return []
        case .wantParts(let number, .add(let epoch, let counters)):
            return [.giveNewParts(number: number, epoch: epoch, counters: counters)]
        case .wantParts(let number, .read(let reads, let batch)):
            let admission = admit(reads, batch: batch, given: holdings)
            return [admission.map { .giveParts(number: number, $0) } ?? .send(.parts(number, []))]
        default:
            throw .outOfTurn
        }
    }

    /// For a reopening, in which the count goes on. The limit may have been lowered at the meeting.
    package func resumed(limit stored: UInt32) -> ReadBudget {
        var budget = self
        if stored < limit { budget.setLimit(stored) }
        return budget
    }

    package mutating func charge(_ admission: Admission) {
        served.formUnion(admission.fresh)
        spent += admission.cost
    }

    /// Whoever raises the limit must have the other's yes.
    package mutating func setLimit(_ new: UInt32) {
        if new <= limit {
            (grantedReads, grantedItems, grantedRevivals) = (0, [], [])
            term.cuts += 1
        }
        (limit, grantedLimit) = (new, nil)
    }

    mutating func grant(_ request: Request) {
        switch request {
        case .read(let count, let named):
            grantedItems.formUnion(named)
            grantedReads = min(grantedReads + count - named.count, .max / 2)
        case .revive(let ids): grantedRevivals.formUnion(ids)
        case .raiseReadLimit(let new): grantedLimit = new
        case .export(count: 1, _, let named) where oneQuestion == .wanted:
            grantedItems.formUnion(named)
            oneQuestion = .used
        case .export, .mount, .allowExport, .rekey, .endNearby: break
        }
    }

    /// Nil if our person must be asked first. An item that we do not hold is refused, since we could not name it.
    /// The exception is a removed one that our person has agreed to have back.
    private func admit(_ reads: [PartRequest.Read], batch: Int, given holdings: Holdings) -> Admission? {
        let revived = holdings.removed.intersection(grantedRevivals)
        let admitted = reads.map { holdings.held.contains($0.id) || revived.contains($0.id) ? $0 : nil }
        var seen: Set<ItemID> = []
        let fresh = admitted.compactMap { $0?.id }.filter { !served.contains($0) && seen.insert($0).inserted }
        let cost = fresh.count { !grantedItems.contains($0) && !revived.contains($0) }
        guard cost == 0 || spent + cost + max(batch - reads.count, 0) <= Int(limit) + grantedReads else { return nil }
        return Admission(reads: admitted, fresh: fresh, revived: revived, cost: cost)
    }
}
