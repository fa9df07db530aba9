import PairSafeBase
import PairSafeProtocol
import PairSafeSystem

/// Lets the person's calls wait for the partner's changes and items. The work is done on the message loop's thread.
struct Synchroniser: Sendable {
    let jobs: JobQueue<ItemTraffic> = JobQueue()
    private let context: SessionContext
    private let inbox: OpenInbox
    private let settling: Guarded<Settling>

    init(_ context: SessionContext, inbox: OpenInbox) {
        (self.context, self.inbox, settling) = (context, inbox, Guarded(Settling(), by: context.life))
    }

    /// Returns once both machines hold the same set, durably.
    func sync(_ cancellation: Cancellation) throws {
        do {
            try context.life.perform(cancellation) { call in
                try inbox.awaitAccepted(during: call)
                try settle(during: call)
            }
        } catch  where context.life.lockReason != nil {
            // A partner who synced and then left has told us all that we wanted to know.
            context.life.waitForLastMessage()
            guard settling.look(\.lastHeard) == context.items.look(\.fingerprint) else { throw error }
        }
    }

    /// Returns once this machine knows the partner's names, albums, trash, notes and removals as of now.
    @discardableResult
    func catchUp(during call: CallContext) throws -> CatchingUp.Remainder {
        try ask(during: call) { $0.onceCaughtUp($1) }
    }

    /// Waits for all that the partner has added by now. Returns how many items could not come.
    func awaitItems(during call: CallContext) throws -> Int {
        try catchUp(during: call)
        return try ask(during: call) { traffic, done in
            traffic.retryFailed()
            traffic.onceIdle { done($0.failedItems) }
        }
    }

    /// Returns once everything that the partner has announced so far is durable here, or has failed.
    func awaitArrivals(during call: CallContext) throws {
        try ask(during: call) { traffic, done in traffic.onceIdle { _ in done(()) } }
    }

    func mend(_ ids: [ItemID], during call: CallContext) throws -> Mending {
        try ask(during: call) { $0.mend(ids, then: $1) }
    }

    func handle(_ message: Message, in traffic: ItemTraffic) throws {
        for case .retryFailedTransfers in try settling.update({ try $0.receive(message) }) where traffic.isIdle {
            traffic.retryFailed()
        }
    }

    func noteLateChange() { settling.update { $0.noteLateChange() } }

    /// Call only once nothing more is on its way here.
    func answerPartner() {
        guard settling.look(\.owedAnswers) > 0 else { return }
        context.items.withAnnouncedFingerprint { set in
            settling.update { $0.answers(about: set) }.forEach(context.connection.send)
        }
    }

    private func settle(during call: CallContext) throws {
        var earlier: Settling.Round?
        while true {
            let round = settling.update { $0.begin(after: earlier) }
            enqueue { traffic in
                traffic.retryFailed()
                traffic.onceIdle { _ in
                    context.items.withAnnouncedFingerprint { set in
                        context.connection.send(settling.update { $0.question(about: set) })
                    }
                }
            }
            switch try settling.hear(during: call, { $0.outcome(of: round) }) {
            case .same: return
            case .undecided(let round): earlier = round
            case .different:
                throw PairSafeError(
                    .failed, "not-synced",
                    "Some items could not be copied, so the two machines differ. Nothing was lost. "
                        + "The receiving screen says why; free some room there, or run \"verify\" on both.")
            }
        }
    }

    private func ask<Value: Sendable>(
        during call: CallContext, _ job: @escaping @Sendable (ItemTraffic, _ done: @escaping (Value) -> Void) -> Void
    ) throws -> Value {
        let result = Monitor<Value?>(nil, on: context.scheduler)
        enqueue { job($0) { value in result.update { $0 = value } } }
        guard let value = try result.wait(until: nil, unless: call.cancellation, { $0 }) else {
            throw PairSafeError.cancelled
        }
        return value
    }

    func enqueue(_ job: @escaping JobQueue<ItemTraffic>.Job) {
        jobs.append(job)
        context.connection.wake()
    }
}
