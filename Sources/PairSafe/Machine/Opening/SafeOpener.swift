import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Waits for the partner with whom a safe is to be created or opened.
struct SafeOpener: MachineOperation {
    let machine: MachineCore
    let call: CallContext
    var resumption: Resumption?

    func create(
        _ name: String, with partner: String?, options: SafeOptions, idleLimit: Duration?
    )
        throws -> SafeSession
    {
        try checkPersonOrSafeName(name)
        var (name, attempts) = (name, 0)
        func adoptSpelling(at meeting: Meeting) -> Bool {
            guard case .create(let theirs, options.rules, _) = meeting.theirs.purpose, theirs != name,
                theirs.isSpelledLike(name), attempts < Timing.attempts
            else { return false }
            // Both come to the same choice. A released program makes none, and is followed when it comes again.
            let chosen = attempts == 0 ? min(name, theirs) : theirs
            let advice = chosen == theirs ? "" : " If their pairsafe is older, they must start again and type that."
            call.person.notice(
                .nameDiffers,
                "You typed \(name), and \(meeting.partner.name) typed \(theirs). Going on with \(chosen).\(advice)"
            )
            (name, attempts) = (chosen, attempts + 1)
            return true
        }
        return try meet(idleLimit: idleLimit, retriesAfter: adoptSpelling) {
            let partners = try store.state.partnersToMeet(named: partner, includingLeaving: false)
            guard store.state.safes.count < Limits.safes else { throw StoreError.limit(.safes) }
            if partners.count == 1 { _ = try unfinishedSafe(named: name, with: partners[0].id, rules: options.rules) }
            return partners
        } purpose: { id in
            .create(
                name: name, rules: options.rules,
                unfinished: try unfinishedSafe(named: name, with: id, rules: options.rules))
        }
    }

    func open(_ name: String?, with partner: String?, idleLimit: Duration?) throws
        -> SafeSession
    {
        let id = try name.map { name in
            let alike = store.state.safes.map(\.name).filter { $0.isSpelledLike(name) }
            return try store.state.safe(named: Set(alike).count == 1 ? alike[0] : name, with: partner).id
        }
        return try open(id: id, with: partner, idleLimit: idleLimit)
    }

    func open(id: SafeID?, with partner: String?, idleLimit: Duration?) throws -> SafeSession {
        try meet(idleLimit: idleLimit) {
            let state = store.state
            guard let safe = id.flatMap(state.safe) else {
                return try state.partnersToMeet(named: partner, includingLeaving: false)
            }
            guard safe.standing != .closed else {
                throw PairSafeError.closed(safe.name, by: state.partnerName(of: safe))
            }
            return state.partners.filter { $0.id == safe.partner }
        } purpose: { _ in
            .open(id)
        }
    }

    private func meet(
        idleLimit: Duration?, retriesAfter retries: ((Meeting) -> Bool)? = nil,
        among partners: () throws -> [KnownPartner],
        purpose: (PartnerID) throws -> Agenda.Purpose
    ) throws -> SafeSession {
        try machine.occupy()
        do {
            let search = PartnerSearch(machine: machine, call: call, isOpening: true)
            while true {
                let meeting = try search.next(on: machine, among: partners, purpose: purpose)
                if meeting.plan == .disagreement, retries?(meeting) == true {
                    meeting.conversation.connection.close()
                    continue
                }
                if meeting.plan != .trade {
                    return try Opening(meeting: meeting, words: search.words, resumption: resumption).run(
                        idleLimit: idleLimit)
                }
                // The partner only came to sync, so we go on waiting for them to open.
                do { _ = try ClosedTrade(meeting: meeting, isQuiet: true).run() } catch  where error is ConnectionEnd {}
                search.ignore(meeting)
                try meeting.refuseIfClosed()
            }
        } catch {
            machine.vacate()
            throw error
        }
    }

    /// A safe of that name which has never held anything may be the remains of an interrupted `create`.
    private func unfinishedSafe(named name: String, with partner: PartnerID, rules: SafeRules) throws -> SafeID? {
        let safes = store.state.safes(with: partner)
        guard let safe = safes.first(where: { $0.name == name && $0.standing != .closed }) else { return nil }
        if safe.rules == rules, try store.items(of: safe.id).look({ $0.itemRows.isEmpty }) { return safe.id }
        if safe.standing == .pending { return nil }
        throw PairSafeError(
            .failed, "safe-exists",
            "A safe named \(name) already exists. Nothing was changed. Use \"pairsafe open\", or choose another name.")
    }
}
