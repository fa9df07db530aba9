import PairSafeStore

struct ClosedTrade {
    let meeting: Meeting
    let isQuiet: Bool
    private var conversation: Conversation { meeting.conversation }
    private var person: any BlockingPerson { meeting.person }

    static func sync(_ machine: MachineCore, with partner: String?, call: CallContext) throws {
        try machine.occupied {
            let meeting = try PartnerSearch(machine: machine, call: call).next(on: machine) {
                try machine.store.state.partnersToMeet(named: partner, includingLeaving: true)
            } purpose: { _ in
                .sync
            }
            if let failure = try ClosedTrade(meeting: meeting, isQuiet: false).run() { throw failure }
        }
    }

    /// Evens out every shared safe without unsealing a half, and ends the meeting. Returns what could not be fetched.
    func run() throws -> PairSafeError? {
        var failure: PairSafeError?
        let meter = ProgressMeter(conversation.call)
        let shared = meeting.own.safesShared(with: meeting.theirs).compactMap(meeting.store.state.safe)
        try conversation.guarded {
            for safe in shared {
                // Otherwise a copy of the partner's files could remove every item, with nobody there to hear it.
                guard !safe.rules.alwaysComparesWords || meeting.hasComparedWords else {
                    person.notice(
                        .needsWords, "\(safe.name) always needs words, so it syncs only while it is open.")
                    continue
                }
                guard meeting.sharedEpoch(of: safe) != nil else {
                    failure = failure ?? .oldHalf(of: safe.name)
                    continue
                }
                meeting.noticeOldCopy(of: safe)
                let dropsFailure = try InboxTrade(meeting: meeting, safe: safe).run(isOpening: false)?.failure
                let items = try meeting.store.items(of: safe.id)
                items.reportDamage(to: person, in: safe.name)
                let replicator = Replicator(items: items, conversation: conversation, mode: .closed, meter: meter)
                try replicator.runToEnd(in: conversation)
                report(replicator, of: safe)
                failure = failure ?? replicator.fetcher.failureSummary(in: safe.name) ?? dropsFailure
            }
        }
        conversation.connection.close()
        if shared.isEmpty && !isQuiet { person.notice(.synced, "Met \(meeting.partner.name). You share no safe.") }
        try meeting.offerCleanUp(of: meeting.newlyClosed)
        return failure
    }

    private func report(_ replicator: Replicator, of safe: KnownSafe) {
        var parts = replicator.carried("item")
        if replicator.removed > 0 {
            parts.append(
                "\(meeting.partner.name) had removed \(counted(replicator.removed, "item")), which the next opening can still bring back"
            )
        }
        if isQuiet && parts.isEmpty { return }
        if replicator.deferred > 0 {
            parts.append("\(counted(replicator.deferred, "new item")) will come at the next opening")
        }
        person.notice(
            .synced, "\(safe.name): \(parts.isEmpty ? "nothing to carry" : parts.joined(separator: "; ")).")
    }
}
