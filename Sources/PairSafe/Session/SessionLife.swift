import PairSafeSystem

/// An open safe from its opening to its lock. Its one monitor guards the state of every part of the session, so that
/// the lock wipes all of them in one step.
final class SessionLife: Sendable {
    fileprivate struct State {
        var lockReason: LockReason?
        /// The person's own calls that are running.
        var calls: Int = 0
        var isListening: Bool = true
        var hasVacated: Bool = false
        var wipers: [@Sendable () -> Void] = []
    }

    /// Cancelled by the lock.
    let lifetime: Cancellation
    let idleness: Idleness
    fileprivate let state: Monitor<State>
    private let conversation: Conversation
    private let items: ItemSet
    private let vacate: @Sendable () -> Void

    /// The conversation's call is the one that the lock cancels. `vacate` runs once the last write has ended.
    init(in conversation: Conversation, items: ItemSet, vacate: @escaping @Sendable () -> Void) {
        (self.conversation, self.items, self.vacate) = (conversation, items, vacate)
        (lifetime, idleness) = (conversation.call.cancellation, Idleness(call: conversation.call))
        state = Monitor(State(), on: conversation.call.scheduler)
    }

    var lockReason: LockReason? {
        if let end = conversation.connection.end { lock(because: end.lockReason) }
        return state.withLock { $0.lockReason }
    }

    /// The first reason stands, and nothing revives the safe.
    func lock(because reason: LockReason) {
        let connection = conversation.connection
        let reason = connection.end?.lockReason ?? reason
        let isFirst = state.update { state in
            guard state.lockReason == nil else { return false }
            items.keys.wipe(because: reason)
            for wipe in state.wipers { wipe() }
            (state.lockReason, state.wipers) = (reason, [])
            return true
        }
        guard isFirst else { return }
        connection.leave(isIdle: reason == .idle)
        connection.session.wipeKeys()
        lifetime.cancel()
        connection.changes.post(.locked)
        items.wipe()
    }

    /// Returns once the partner has been told. Work on the disk gets a moment to end, but cannot hold up the news.
    func waitUntilLocked() -> LockReason {
        let reason = state.wait { $0.lockReason }
        conversation.connection.waitUntilClosed()
        _ = state.wait(until: conversation.call.scheduler.now + .milliseconds(40)) { $0.hasVacated ? () : nil }
        return reason
    }

    func waitForLastMessage() { state.wait { $0.isListening ? nil : () } }
    func stopListening() { finishWork { $0.isListening = false } }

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
            try items.keys.checkOpen()
            throw error
        }
    }

    private func finishWork(_ change: (inout State) -> Void) {
        let isLast = state.update { state in
            change(&state)
            guard state.calls == 0, !state.isListening, !state.hasVacated else { return false }
            state.hasVacated = true
            return true
        }
        if isLast { vacate() }
    }
}

/// The state of one part of a session, under the session's monitor. No closure may enter another such state.
final class Guarded<Value>: @unchecked Sendable {
    private var value: Value
    private let life: SessionLife

    /// `wipe` runs at the lock.
    init(_ value: Value, by life: SessionLife, wipe: (@Sendable (inout Value) -> Void)? = nil) {
        (self.value, self.life) = (value, life)
        if let wipe { life.state.withLock { $0.wipers.append { wipe(&self.value) } } }
    }

    func look<Result>(_ body: (Value) -> Result) -> Result { life.state.withLock { _ in body(value) } }

    @discardableResult
    func update<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        try life.state.update { _ in try body(&value) }
    }

    /// Waits for news from the partner. After a lock it still waits for the messages that came just before.
    func hear<News>(until deadline: Duration?, during call: CallContext, _ news: (Value) -> News?) throws -> News? {
        do {
            return try life.state.wait(until: deadline, unless: call.cancellation) { _ in news(value) }
        } catch {
            guard life.lockReason != nil else { throw error }
            return try life.state.wait { state in
                if let found = news(value) { return found }
                guard state.isListening else { throw error }
                return nil
            }
        }
    }

    func hear<News>(during call: CallContext, _ news: (Value) -> News?) throws -> News {
        guard let found = try hear(until: nil, during: call, news) else { throw PairSafeError.cancelled }
        return found
    }
}
