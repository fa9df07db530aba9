import PairSafeCrypto

/// Who has asked for what in an open safe. Raising the risk takes both people, and lowering it takes one.
package struct Consent: Sendable {
    package enum Effect: Equatable, Sendable {
        case send(Message)
        /// Put this to our person, and then call `answer`.
        case ask(Request, number: UInt32)
        case withdrawQuestions
        /// If this was an export that our person allowed, nothing came of it.
        case noteWithdrawal(UInt32)
        /// Store the new rule, and tell our person.
        case exportTurned(on: Bool)
        case nearbyTurned(on: Bool)
        case reads(ReadBudget.Effect)
    }

    /// The time from one ban on export to the next. A yes counts only in the term in which it was asked for.
    package struct ExportTerm: Equatable, Sendable {
        fileprivate var bans: Int = 0
    }

    package static let mostOpenRequests: Int = 4
    /// No question comes this soon after a withdrawn one, or it could catch the yes that was meant for that.
    package static let pauseAfterWithdrawal: Duration = .seconds(3)

    package private(set) var allowsExport: Bool
    package private(set) var exportTerm: ExportTerm = ExportTerm()
    /// Nil where both machines have every key, so that reads cannot be counted.
    package var reads: ReadBudget?
    /// Nil if the partner's program lacks the feature.
    package var nearby: NearbyRule?
    package var replies: PendingReplies<Bool> = PendingReplies()
    package private(set) var hasGrantedRekey: Bool = false
    /// Removed items that the partner is bringing back.
    package private(set) var yieldedRevivals: Set<ItemID> = []
    private var ownRevivals: Set<ItemID> = []
    private var hasGrantedExportOn: Bool = false
    /// The partner's requests that are on our screen.
    private var asking:
        [UInt32: (request: Request, export: ExportTerm, reads: ReadBudget.Term?, nearby: NearbyRule.Term?)] = [:]
    private let side: Side

    package init(side: Side, allowsExport: Bool, reads: ReadBudget?, nearby: NearbyRule? = nil) {
        (self.side, self.allowsExport, self.reads, self.nearby) = (side, allowsExport, reads, nearby)
    }

    package func allowsExport(in term: ExportTerm) -> Bool { allowsExport && term == exportTerm }

    package mutating func receive(_ message: Message, given holdings: Holdings) throws(ProtocolError) -> [Effect] {
        switch message {
        case .nearby where nearby == nil, .request(_, .endNearby) where nearby == nil:
            throw .outOfTurn
        case .nearby(let isOn):
            return nearby?.receive(isOn: isOn) == true ? [.nearbyTurned(on: isOn)] : []
        case .request(let number, let request):
            return [consider(request, number: number, given: holdings)]
        case .reply(let number, let isGranted):
            replies.receive(isGranted, to: number)
            return []
        case .withdraw(let number):
            return (asking[number] == nil ? [] : [.withdrawQuestions]) + [.noteWithdrawal(number)]
        case .exportAllowed(false):
            defer { banExport() }
            return allowsExport ? [.exportTurned(on: false)] : []
        case .exportAllowed(true):
            return hasGrantedExportOn && allowExport(agreedIn: exportTerm) ? [.exportTurned(on: true)] : []
        case .readLimit where reads == nil, .oneQuestion where reads == nil:
            return []
        default:
            guard let effects = try reads?.receive(message, given: holdings) else { throw .outOfTurn }
            return effects.map(Effect.reads)
        }
    }

    /// Returns whether the request is granted. A yes is void if a rule that it would loosen was tightened meanwhile.
    package mutating func answer(_ number: UInt32, isYes: Bool) -> Bool {
        guard let asked = asking.removeValue(forKey: number), isYes else { return false }
        switch asked.request {
        case .export, .mount:
            guard asked.export == exportTerm else { return false }
            if asked.reads == reads?.term { reads?.grant(asked.request) }
            return true
        case .allowExport:
            hasGrantedExportOn = asked.export == exportTerm
            return hasGrantedExportOn
        case .endNearby:
            return nearby?.grantEnd(askedIn: asked.nearby) == true
        case .rekey:
            hasGrantedRekey = true
            return true
        case .revive(let ids) where side == .initiator && !ownRevivals.isDisjoint(with: ids):
            // Of two who ask to revive one item at once, the initiator goes ahead.
            return false
        case .read, .raiseReadLimit, .revive:
            guard asked.reads == reads?.term else { return false }
            reads?.grant(asked.request)
            if case .revive(let ids) = asked.request { yieldedRevivals.formUnion(ids) }
            return true
        }
    }

    package mutating func banExport() {
        (allowsExport, hasGrantedExportOn) = (false, false)
        exportTerm.bans += 1
    }

    /// Returns whether that changed the rule.
    package mutating func allowExport(agreedIn term: ExportTerm) -> Bool {
        guard term == exportTerm, !allowsExport else { return false }
        (allowsExport, hasGrantedExportOn) = (true, false)
        return true
    }

    /// One yes is good for one rekey.
    package mutating func endRekey() { hasGrantedRekey = false }

    package mutating func beginRevival(of ids: [ItemID]) { ownRevivals.formUnion(ids) }
    package mutating func endRevival(of ids: [ItemID]) { ownRevivals.subtract(ids) }

    private mutating func consider(_ request: Request, number: UInt32, given holdings: Holdings) -> Effect {
        guard asking.count < Self.mostOpenRequests, asking[number] == nil,
            let request = possiblePart(of: request, given: holdings)
        else { return .send(.reply(number, isGranted: false)) }
        asking[number] = (request, exportTerm, reads?.term, nearby?.term)
        return .ask(request, number: number)
    }

    private func possiblePart(of request: Request, given holdings: Holdings) -> Request? {
        switch request {
        case .export, .mount: return allowsExport ? request : nil
        case .read, .raiseReadLimit: return reads == nil ? nil : request
        case .allowExport, .endNearby: return request
        case .rekey: return holdings.isInboxEmpty ? request : nil
        case .revive(let ids):
            // A yes must not stretch to items that the partner goes on to remove.
            var left = holdings.removed
            let removed = ids.filter { !$0.isRecord && left.remove($0) != nil }
            return removed.isEmpty ? nil : .revive(removed)
        }
    }
}
