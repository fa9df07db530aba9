import PairSafeBase
import PairSafeProtocol

/// Carries items, records and removals while a safe is open, and says what has come. For the message loop's thread.
final class ItemTraffic {
    private let context: SessionContext
    private let synchroniser: Synchroniser
    private let replicator: Replicator
    private let repairs: Repairs
    private let removals: PartnerRemovals
    private var catchingUp: CatchingUp = CatchingUp()
    private var whenIdle: [(ItemTraffic) -> Void] = []
    private var reported: (received: Int, failures: Set<ItemID>) = (0, [])
    private var items: ItemSet { context.items }

    init(_ context: SessionContext, permissions: Permissions, synchroniser: Synchroniser) {
        let (items, repairs, removals) = (
            context.items, context.items.makeRepairs(), PartnerRemovals(context, permissions: permissions)
        )
        (self.context, self.synchroniser, self.repairs, self.removals) = (context, synchroniser, repairs, removals)
        let hooks = Replicator.Hooks(
            commit: repairs.commit,
            startCommit: { batch in
                guard repairs.wanted.isEmpty else { return nil }
                return Background("commit", on: context.scheduler) {
                    try items.commitArrivals(batch)
                } whenDone: {
                    synchroniser.enqueue { _ in }
                }
            },
            remove: removals.remove,
            partnerHolds: { entries in
                removals.noteAnnouncement(entries)
                items.sharing.noteSettled(entries)
            },
            partnerLacks: items.sharing.noteLacked, takeOffered: items.sharing.takeOffered, vet: items.refuseOwnIDs,
            noteActivity: context.life.idleness.noteActivity)
        replicator = items.makeReplicator(in: context.conversation, meter: context.meter, hooks: hooks)
        // A folder that cannot be read must not keep the safe from opening.
        catchingUp.add(behind: 0) { try? items.unseenRemovals.review() }
    }

    var isIdle: Bool { replicator.isIdle }

    var failedItems: Int {
        items.look { index in
            replicator.fetcher.failed.keys.count {
                !$0.isRecord && [.noted, .missing].contains(index.standing(of: $0))
            }
        }
    }

    func handle(_ message: Message) throws { try replicator.handle(message) }
    func retryFailed() { replicator.fetcher.retryFailed() }
    func windUp() { replicator.windUp() }

    /// Runs `action` once everything that the partner has announced so far is durable here, or has failed.
    func onceIdle(_ action: @escaping (ItemTraffic) -> Void) { whenIdle.append(action) }

    /// Runs `action` once the partner's small changes up to now are here, or have failed.
    func onceCaughtUp(_ action: @escaping (CatchingUp.Remainder) -> Void) {
        replicator.fetcher.retryFailed { FetchQueue.Lane(for: $0, isAlone: false) == .urgent }
        catchingUp.add(behind: replicator.probe()) { [replicator] in
            action(CatchingUp.Remainder(in: replicator.fetcher))
        }
    }

    /// Asks for the partner's copies of these.
    func mend(_ ids: [ItemID], then done: @escaping (Mending) -> Void) {
        repairs.begin(ids)
        replicator.fetcher.want(
            items.look { index in
                ids.compactMap { id in index.row(of: id).map { SetEntry(id: id, size: max($0.size, 1)) } }
            })
        onceIdle { [before = repairs.mended.count] traffic in
            traffic.repairs.end(ids)
            var mending = Mending(mended: Set(traffic.repairs.mended[before...]).intersection(ids))
            for id in ids {
                let cause = traffic.replicator.fetcher.failed[id].map { PairSafeError(explaining: $0.cause) }
                if cause != .unreadableThere { mending.obstacles[id] = cause }
            }
            done(mending)
        }
    }

    /// Call between any two messages.
    func advance(after jobs: [JobQueue<ItemTraffic>.Job]) throws {
        for job in jobs {
            replicator.finishCommit()
            job(self)
        }
        replicator.commitStaged()
        try followChanges()
        guard isIdle else { return }
        reportArrivals()
        synchroniser.answerPartner()
        for action in exchange(&whenIdle, with: []) { action(self) }
    }

    /// Acts on the small changes that have come, however much else is still on its way.
    private func followChanges() throws {
        guard replicator.comparison.isFinished, context.life.lockReason == nil else { return }
        items.sharing.endComparison()
        try removals.finishPostponed()
        if replicator.fetcher.urgent.isEmpty, try removals.doubtedRecords.settle() { synchroniser.noteLateChange() }
        let due = catchingUp.takeDue(in: replicator)
        if !due.isEmpty || replicator.fetcher.urgent.isEmpty { items.partnerChanges.tell() }
        if try items.editions.retire() { synchroniser.noteLateChange() }
        for action in due { action() }
    }

    private func reportArrivals() {
        let arrived = replicator.received - repairs.mendedItems - items.partnerChanges.editions
        if arrived > reported.received {
            context.person.notice(
                .received, "Received \(counted(arrived - reported.received, "item")) from \(context.partner).")
            reported.received = arrived
        }
        replicator.fetcher.failures = replicator.fetcher.failures.filter { id, error in
            // A record can be superseded just after we asked for it.
            if id.isRecord, (error as? PairSafeError)?.kind == .damaged { return false }
            return !repairs.wanted.contains(id) && reported.failures.insert(id).inserted
        }
        if let failure = replicator.fetcher.failureSummary(in: context.safe.name) { context.person.notice(failure) }
        replicator.fetcher.failures = [:]
    }
}
