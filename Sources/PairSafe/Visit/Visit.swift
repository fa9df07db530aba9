import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

/// A safe from its opening to its lock, with blocking calls. `OpenSafe` is its public face.
package final class SafeSession: Sendable {
    struct State {
        var lockReason: LockReason?
        /// The person's own calls that are running.
        var calls: Int = 0
        var isListening: Bool = true
        var hasVacated: Bool = false
        var consent: Consent
        var inbox: OpenInbox
        var agreement: Agreement = Agreement()
        var rekeys: Int = 0
        /// Items that the partner has seen early, and that are not yet part of the safe.
        var forwarded: Set<ItemID> = []
        var parts: PartQuestions = PartQuestions()
        /// What our person has been logged as reading in a standard safe, so that each item is logged once.
        var loggedReads: Set<String> = []
    }

    package let name: String
    package let partner: String
    package let isRekeyAdvised: Bool

    let safe: KnownSafe
    let machine: MachineCore
    let conversation: Conversation
    let keys: OpenKeys
    let contents: ItemSet
    let meter: ProgressMeter
    let state: Monitor<State>
    /// Cancelled by the lock.
    let lifetime: Cancellation = Cancellation()
    let jobs: JobQueue<MessageLoop> = JobQueue()
    private let idleness: Idleness

    var connection: Connection { conversation.connection }
    var person: any BlockingPerson { conversation.call.person }
    var scheduler: any Scheduler { conversation.call.scheduler }

    init(meeting: Meeting, safe: KnownSafe, keys: OpenKeys, inbox: OpenInbox, idleLimit: Duration?) throws {
        let call = meeting.conversation.call.cancelled(by: lifetime)
        self.safe = safe
        self.keys = keys
        name = safe.name
        partner = meeting.partner.name
        isRekeyAdvised = safe.advisesRekey
        machine = meeting.machine
        conversation = Conversation(connection: meeting.conversation.connection, call: call)
        meter = ProgressMeter(call)
        idleness = Idleness(call: call)
        state = Monitor(
            State(
                consent: Consent(allowsExport: safe.rules.allowsExport, readLimit: safe.rules.readLimit), inbox: inbox),
            on: call.scheduler)
        contents = try ItemSet(
            items: machine.store.items(of: safe.id), keys: keys, side: safe.side, conversation: conversation)
        person.noticeDamage(in: contents.items, of: name)

        contents.log.noteOpening(telling: person)
        try? UnfinishedAdds(contents: contents).report()
        keys.fetchUnpreparedKeys { try self.fetchKeys([$0], batch: 1, during: call) }
        connection.whenEnded { self.lock(because: $0.lockReason) }
        scheduler.spawn("listen") {
            MessageLoop.listen(to: self)
            self.contents.log.mark()
            self.finishWork { $0.isListening = false }
        }
        askAboutDrops()
        if let idleLimit { idleness.watch(limit: idleLimit) { self.lock(because: .idle) } }
    }

    package var lockReason: LockReason? {
        if let end = connection.end { lock(because: end.lockReason) }
        return state.withLock { $0.lockReason }
    }

    /// The first reason stands, and nothing revives the safe.
    package func lock(because reason: LockReason) {
        let reason = connection.end?.lockReason ?? reason
        let isFirst = state.update { state in
            guard state.lockReason == nil else { return false }
            keys.wipe(because: reason)
            state.inbox.wipe()
            state.lockReason = reason
            return true
        }
        guard isFirst else { return }
        connection.leave()
        connection.session.wipeKeys()
        lifetime.cancel()
        contents.catalog.wipe()
        contents.log.wipe()
    }

    /// Returns once the partner has been told. Work on the disk gets a moment to end, but cannot hold up the news.
    package func waitUntilLocked() -> LockReason {
        let reason = state.wait { $0.lockReason }
        connection.waitUntilClosed()
        _ = state.wait(until: scheduler.now + .milliseconds(40)) { $0.hasVacated ? () : nil }
        return reason
    }

    package func noteActivity() { idleness.noteActivity() }

    package func items() throws -> [Item] {
        let items = contents.catalog.items()
        try keys.checkOpen()
        return items
    }

    package func status() throws -> SafeStatus {
        let (count, bytes) = contents.catalog.totals
        try keys.checkOpen()
        var options = SafeOptions(safe.rules)
        options.allowsExport = state.withLock { $0.consent.allowsExport }
        return SafeStatus(
            items: count, bytes: bytes,
            toReceive: contents.items.look { $0.ids(.noted).count + $0.ids(.missing).count },
            toSend: contents.sharing.withLock { $0.itemCount }, options: options,
            readLimit: keys.isStrict ? Int(state.withLock { $0.consent.readLimit }) : nil, epoch: Int(keys.epoch),
            roundTrip: connection.roundTrip)
    }

    package func log(cancellation: Cancellation) throws -> [LogEntry] {
        try perform(cancellation) { _ in
            if let loss = try contents.log.loss() { person.notice("damaged", loss.message) }
            return try contents.log.entries()
        }
    }

    package func remove(_ items: [Item], cancellation: Cancellation) throws {
        try perform(cancellation) { try Removing(visit: self, call: $0).remove(items) }
    }

    package func emptyTrash(of items: [Item], cancellation: Cancellation) throws -> Int {
        try perform(cancellation) { try Removing(visit: self, call: $0).emptyTrash(of: items) }
    }

    /// Runs one of the person's calls. It counts as activity, and is cancelled by the lock as well as by them.
    func perform<Value>(_ cancellation: Cancellation, _ work: (CallContext) throws -> Value) throws -> Value {
        try state.withLock { state in
            if let reason = state.lockReason { throw PairSafeError.locked(reason) }
            state.calls += 1
        }
        defer { finishWork { $0.calls -= 1 } }
        do {
            return try idleness.whileBusy {
                try lifetime.during {
                    try work(conversation.call.cancelled(by: cancellation))
                } onCancel: {
                    cancellation.cancel()
                }
            }
        } catch let error as PairSafeError where error.kind == .cancelled {
            try keys.checkOpen()
            throw error
        }
    }

    /// Runs `job` on the thread that reads the partner's messages.
    func onListener(_ job: @escaping @Sendable (MessageLoop) throws -> Void) {
        jobs.append(job)
        connection.wake()
    }

    /// Waits for news from the partner. After a lock it still waits for the messages that came just before.
    func hear<Value>(until deadline: Duration? = nil, during call: CallContext, _ news: (inout State) -> Value?) throws
        -> Value?
    {
        do {
            return try state.wait(until: deadline, unless: call.cancellation) { news(&$0) }
        } catch {
            guard lockReason != nil else { throw error }
            return try state.wait { state in
                if let value = news(&state) { return value }
                guard state.isListening else { throw error }
                return nil
            }
        }
    }

    private func finishWork(_ change: (inout State) -> Void) {
        let isLast = state.update { state in
            change(&state)
            guard state.calls == 0, !state.isListening, !state.hasVacated else { return false }
            state.hasVacated = true
            return true
        }
        if isLast { machine.vacate() }
    }
}
