import PairSafeBase
import PairSafeProtocol

/// Asks the partner for what takes both, and changes the safe's rules. `Consent` decides; this stores, sends and waits.
struct Permissions: Sendable {
    let partnerRequests: PartnerRequests
    let nearby: NearbySwitch
    private let context: SessionContext
    private let consent: Guarded<Consent>
    private var refusals: RefusalLog { RefusalLog(items: context.items) }

    init(_ context: SessionContext, inbox: OpenInbox, questions: PartnerQuestions) {
        let rules = context.safe.rules
        let reads =
            context.keys.readsAreSeen
            ? (context.earlierReads ?? ReadBudget(limit: rules.readLimit)).resumed(limit: rules.readLimit) : nil
        let nearbyRule =
            context.conversation.session.features.contains(.nearby) ? NearbyRule(isOn: rules.isNearby) : nil
        self.context = context
        consent = Guarded(
            Consent(side: context.safe.side, allowsExport: rules.allowsExport, reads: reads, nearby: nearbyRule),
            by: context.life)
        partnerRequests = PartnerRequests(context, consent: consent, inbox: inbox, questions: questions)
        nearby = NearbySwitch(context: context, consent: consent)
    }

    var rules: (allowsExport: Bool, readLimit: UInt32?) { consent.look { ($0.allowsExport, $0.reads?.limit) } }
    var reads: ReadBudget? { consent.look(\.reads) }
    var hasGrantedRekey: Bool { consent.look(\.hasGrantedRekey) }
    var yieldedRevivals: Set<ItemID> { consent.look(\.yieldedRevivals) }

    func endRekey() { consent.update { $0.endRekey() } }

    func whileReviving(_ ids: [ItemID], _ work: () throws -> Void) rethrows {
        consent.update { $0.beginRevival(of: ids) }
        defer { consent.update { $0.endRevival(of: ids) } }
        try work()
    }

    /// Returns the request's number, and only if the partner said yes.
    @discardableResult
    func request(_ request: Request, during call: CallContext) throws -> UInt32 {
        let (number, partner) = (consent.update { $0.replies.expect() }, context.partner)
        defer { if consent.update({ $0.replies.forget(number) }) == nil { context.connection.send(.withdraw(number)) } }
        context.connection.send(.request(number, request))
        context.noticeWaiting()
        guard let isGranted = try consent.hear(until: call.deadline, during: call, { $0.replies.reply(to: number) })
        else {
            refusals.note(request, of: .you, because: .unanswered)
            throw PairSafeError(.refused, .noAnswer, "\(partner) did not answer in time. Nothing was changed.")
        }
        guard isGranted else {
            noteNo(to: request)
            // The partner's no to a revival may have deleted the copies.
            let outcome =
                if case .revive = request { "did not agree. Nothing was brought back." } else {
                    "said no. Nothing was changed."
                }
            throw PairSafeError(.refused, .declined, "\(partner) \(outcome)")
        }
        return number
    }

    private func noteNo(to request: Request) {
        // When both ask to bring the same items back, one machine gives way, and nobody has refused.
        if case .revive(let ids) = request, yieldedRevivals.isSuperset(of: ids) { return }
        refusals.note(request, of: .you, because: request.isExport && !rules.allowsExport ? .noExport : .declined)
    }

    func checkExportAllowed() throws { guard rules.allowsExport else { throw PairSafeError.noExport } }

    /// Also logs the attempt, if it is refused.
    func checkExportAllowed(for request: Request) throws {
        guard !rules.allowsExport else { return }
        refusals.note(request, of: .you, because: .noExport)
        throw PairSafeError.noExport
    }

    /// For an export or a mount.
    func permit(for request: Request, during call: CallContext) throws -> ExportPermit {
        let term = consent.look(\.exportTerm)
        try checkExportAllowed(for: request)
        let number = try self.request(request, during: call)
        return ExportPermit(term: term, number: number, consent: consent, connection: context.connection)
    }

    func setExport(allowed: Bool, during call: CallContext) throws {
        guard allowed else {
            context.connection.sendUrgently(.exportAllowed(false))
            let wasOn = consent.update { consent in
                defer { consent.banExport() }
                return consent.allowsExport
            }
            if wasOn { context.items.log.note(.ruleChanged, by: .you, about: .exportRule(isOn: false)) }
            return try partnerRequests.storeRules()
        }
        let (isOn, term) = consent.look { ($0.allowsExport, $0.exportTerm) }
        guard !isOn else { return }
        try request(.allowExport, during: call)
        if consent.update({ $0.allowExport(agreedIn: term) }) {
            context.items.log.note(.ruleChanged, by: .you, about: .exportRule(isOn: true))
            try partnerRequests.storeRules()
        }
        try checkExportAllowed()
        context.connection.send(.exportAllowed(true))
    }

    func setReadLimit(_ count: Int, during call: CallContext) throws {
        guard let present = rules.readLimit else {
            throw PairSafeError(
                .failed, "not-strict", "Only a strict safe can limit reads: here both machines have the key.")
        }
        guard let limit = UInt32(exactly: count) else {
            throw PairSafeError.usage("The limit on reads is a whole number from 0 to \(UInt32.max).")
        }
        if limit > present { try request(.raiseReadLimit(limit), during: call) }
        context.connection.send(.readLimit(limit))
        consent.update { $0.reads?.setLimit(limit) }
        if limit != present { context.items.log.note(.ruleChanged, by: .you, about: .readLimit(limit)) }
        try partnerRequests.storeRules()
    }
}

/// The partner's yes to an export or a mount, which there is no other way to get. Turning export off ends it for good.
package struct ExportPermit: Sendable {
    fileprivate let term: Consent.ExportTerm
    fileprivate let number: UInt32
    fileprivate let consent: Guarded<Consent>
    fileprivate let connection: Connection

    package var isValid: Bool { consent.look { $0.allowsExport(in: term) } }

    package func check() throws { guard isValid else { throw PairSafeError.noExport } }

    func check(during call: CallContext) throws {
        try call.cancellation.check()
        try check()
    }

    /// The partner has logged their yes, and this tells them that nothing came of it.
    func returnUnused() { connection.send(.withdraw(number)) }
}
