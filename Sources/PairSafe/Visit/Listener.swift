import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Acts on the partner's messages while a safe is open, on one thread.
final class MessageLoop {
    /// The index waits for this much quiet, so that it never slows a transfer.
    private static let calm: Duration = .milliseconds(500)

    let visit: SafeSession
    let replicator: Replicator
    let repairs: Repairs
    /// The items whose parts the partner has been given during this opening.
    var served: Set<ItemID> = []
    /// How many of those no question named.
    var spentReads: Int = 0
    var rekeying: Rekeying = .idle
    /// The partner's `settle` messages that we answer once we have all of theirs.
    var owedSettlements: Int = 0
    private let removals: PartnerRemovals
    private var catchingUp: CatchingUp = CatchingUp()
    private var whenIdle: [() -> Void] = []
    private var reported: (received: Int, failures: Set<ItemID>) = (0, [])

    private init(_ visit: SafeSession) {
        self.visit = visit
        let (contents, repairs) = (visit.contents, Repairs(contents: visit.contents))
        let removals = PartnerRemovals(visit)
        self.repairs = repairs
        self.removals = removals
        let hooks = Replicator.Hooks(
            commit: repairs.commit,
            startCommit: { batch in
                guard repairs.wanted.isEmpty else { return nil }
                return Background("commit", on: visit.scheduler) {
                    try contents.commitArrivals(batch)
                } whenDone: {
                    visit.onListener { $0.replicator.commitStaged() }
                }
            },
            remove: removals.remove,
            partnerHolds: { entries in
                removals.noteAnnouncement(entries)
                contents.sharing.withLock { $0.noteSettled(entries) }
            },
            partnerLacks: { entries in contents.sharing.withLock { $0.noteLacked(entries) } },
            takeOffered: { contents.sharing.withLock { $0.takeOffered() } }, vet: visit.refuseOwnIDs,
            noteActivity: visit.noteActivity)
        replicator = Replicator(
            items: contents.items, conversation: visit.conversation, mode: .open, meter: visit.meter, hooks: hooks)
        // A folder that cannot be read must not keep the safe from opening.
        catchingUp.add(behind: 0) { try? UnseenRemovals(visit).review() }
    }

    /// Returns once the safe has locked.
    static func listen(to visit: SafeSession) {
        do {
            let listener = MessageLoop(visit)
            defer { listener.replicator.windUp() }
            try listener.run()
        } catch {
            let failure = PairSafeError(explaining: error)
            if case ConnectionEnd.aborted = error {
                visit.person.notice(failure.code, failure.message)
            } else if visit.lockReason == nil {
                visit.person.notice(failure.code, failure.message)
                visit.connection.send(.abort(failure.abortReason))
                visit.connection.drain()
            }
            visit.lock(because: visit.lockReason ?? .connectionLost)
        }
        visit.jobs.close()
    }

    /// Runs `action` once everything that the partner has announced so far is durable here, or has failed.
    func onceIdle(_ action: @escaping () -> Void) { whenIdle.append(action) }

    /// Runs `action` once the partner's small changes up to now are here, or have failed.
    func onceCaughtUp(_ action: @escaping (CatchingUp.Remainder) -> Void) {
        replicator.fetcher.retryFailed { FetchQueue.Lane(for: $0, isAlone: false) == .urgent }
        catchingUp.add(behind: replicator.probe()) { [replicator] in
            action(CatchingUp.Remainder(in: replicator.fetcher))
        }
    }

    /// Messages that arrived just before the partner left are still read: one may be the answer that a call awaits.
    private func run() throws {
        let never = Cancellation()
        while true {
            for job in visit.jobs.takeAll() {
                replicator.finishCommit()
                try job(self)
            }
            replicator.commitStaged()
            try followChanges()
            if replicator.isIdle { reportArrivals() }
            let calm = visit.contents.isIndexDue ? visit.scheduler.now + Self.calm : nil
            if let message = try visit.connection.receive(
                until: calm, unless: never, interruptedBy: { !visit.jobs.isEmpty })
            {
                try handle(message)
            } else if let calm, visit.scheduler.now >= calm {
                visit.contents.refreshIndex()
            }
        }
    }

    private func handle(_ message: Message) throws {
        switch message {
        case .settle, .settled: handleSettlement(message)
        case .request, .reply, .withdraw, .exportAllowed: try visit.handleConsent(message)
        case .wantParts(let number, let request): try serveParts(request, number: number)
        case .parts(let number, let wrapped): visit.receiveParts(wrapped, number: number)
        case .readLimit(let limit): try visit.receiveReadLimit(limit)
        case .newKeys, .half, .openingPart, .stored, .ready: try handleRekey(message)
        case .dropShares, .dropGone, .dropsLeft: try visit.handleInbox(message)
        case .adding(let items, let done, let total):
            visit.noteActivity()
            visit.meter.report(.partnerAdding, items: items, done: done, total: total)
        default: try replicator.handle(message)
        }
    }

    /// Acts on the small changes that have come, however much else is still on its way.
    private func followChanges() throws {
        guard replicator.comparison.isFinished, visit.lockReason == nil else { return }
        let contents = visit.contents
        contents.sharing.withLock { $0.endComparison() }
        try removals.finishPostponed()
        if replicator.fetcher.urgent.isEmpty, try removals.doubtedRecords.settle() { noteLateChange() }
        let due = catchingUp.takeDue(in: replicator)
        if !due.isEmpty || replicator.fetcher.urgent.isEmpty, contents.partnerChanges.withLock({ !$0.isEmpty }) {
            let notices = contents.catalog.look { catalog in
                contents.partnerChanges.withLock { $0.takeNotices(of: visit.partner, in: catalog) }
            }
            for (code, message) in notices { visit.person.notice(code, message) }
        }
        if try Editions(contents: contents).retire() { noteLateChange() }
        for action in due { action() }
    }

    private func noteLateChange() { visit.state.withLock { $0.agreement.lateChanges += 1 } }

    private func reportArrivals() {
        let arrived = replicator.received - repairs.mendedItems - visit.contents.partnerChanges.withLock { $0.editions }
        if arrived > reported.received {
            visit.person.notice(
                "received", "Received \(counted(arrived - reported.received, "item")) from \(visit.partner).")
            reported.received = arrived
        }
        replicator.fetcher.failures = replicator.fetcher.failures.filter { id, error in
            // A record can be superseded just after we asked for it.
            if id.isRecord, (error as? PairSafeError)?.kind == .damaged { return false }
            return !repairs.wanted.contains(id) && reported.failures.insert(id).inserted
        }
        if let failure = replicator.fetcher.failureSummary(in: visit.name) {
            visit.person.notice(failure.code, failure.message)
        }
        replicator.fetcher.failures = [:]

        answerSettlements()
        let actions = whenIdle
        whenIdle = []
        for action in actions { action() }
    }
}
