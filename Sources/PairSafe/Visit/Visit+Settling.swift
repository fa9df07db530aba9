import PairSafeCrypto
import PairSafeProtocol
import PairSafeSystem

/// What each side has said of its own set, at moments when all of it was durable.
struct Agreement {
    var asked: Int = 0
    var answered: Int = 0
    /// Ours at our latest question, and theirs at their latest answer.
    var ours: Fingerprint?
    var theirs: Fingerprint?
    /// Theirs at their latest question or answer.
    var lastHeard: Fingerprint?
    /// Rises when our set changes because of what the partner has come to hold.
    var lateChanges: Int = 0
}

extension SafeSession {
    /// Returns once both machines hold the same set, durably.
    package func sync(cancellation: Cancellation) throws {
        do {
            try perform(cancellation) { call in
                try awaitAcceptedDrops(during: call)
                var previous: [Fingerprint?] = []
                while true {
                    let lateChanges = state.withLock { $0.agreement.lateChanges }
                    let round = try settleOnce(call)
                    if round.lateChanges != lateChanges { continue }
                    if round.ours == round.theirs { return }
                    // Two rounds alike mean that retrying brought nothing.
                    guard [round.ours, round.theirs] != previous else { throw incomplete }
                    previous = [round.ours, round.theirs]
                }
            }
        } catch  where lockReason != nil {
            // A partner who synced and then left has told us all that we wanted to know.
            let heard = state.wait { $0.isListening ? nil : $0.agreement }.lastHeard
            guard heard == contents.items.look(\.fingerprint) else { throw error }
        }
    }

    /// Returns how many items are still to come.
    @discardableResult
    package func catchUp(cancellation: Cancellation) throws -> Int {
        try perform(cancellation) { try catchUp(during: $0).arrivingItems }
    }

    /// Returns once this machine knows the partner's names, albums, trash, notes and removals as of now.
    @discardableResult
    func catchUp(during call: CallContext) throws -> CatchingUp.Remainder {
        let remainder = Monitor<CatchingUp.Remainder?>(nil, on: scheduler)
        onListener { $0.onceCaughtUp { found in remainder.update { $0 = found } } }
        guard let found = try remainder.wait(until: nil, unless: call.cancellation, { $0 }) else {
            throw PairSafeError.cancelled
        }
        return found
    }

    /// Waits for all that the partner has added by now. Returns how many items could not come.
    package func awaitItems(cancellation: Cancellation) throws -> Int {
        try perform(cancellation) { call in
            try catchUp(during: call)
            let failed = Monitor<Int?>(nil, on: scheduler)
            onListener { listener in
                listener.replicator.fetcher.retryFailed()
                listener.onceIdle { [replicator = listener.replicator, items = self.contents.items] in
                    let count = items.look { index in
                        replicator.fetcher.failed.keys.count {
                            !$0.isRecord && [.noted, .missing].contains(index.standing(of: $0))
                        }
                    }
                    failed.update { $0 = count }
                }
            }
            return try failed.wait(until: nil, unless: call.cancellation) { $0 } ?? 0
        }
    }

    /// Returns once everything that the partner has announced so far is durable here, or has failed.
    func awaitArrivals(during call: CallContext) throws {
        let hasCaughtUp = Monitor(false, on: scheduler)
        onListener { $0.onceIdle { hasCaughtUp.update { $0 = true } } }
        _ = try hasCaughtUp.wait(until: nil, unless: call.cancellation) { $0 ? () : nil }
    }

    private func settleOnce(_ call: CallContext) throws -> Agreement {
        let number = state.withLock { state in
            state.agreement.asked += 1
            return state.agreement.asked
        }
        onListener { listener in
            listener.replicator.fetcher.retryFailed()
            listener.onceIdle {
                self.contents.withAnnouncedFingerprint { fingerprint in
                    self.state.withLock { $0.agreement.ours = fingerprint }
                    self.connection.send(.settle(fingerprint))
                }
            }
        }
        guard let round = try hear(during: call, { $0.agreement.answered >= number ? $0.agreement : nil }) else {
            throw PairSafeError.cancelled
        }
        return round
    }

    private var incomplete: PairSafeError {
        PairSafeError(
            .failed, "not-synced",
            "Some items could not be copied, so the two machines differ. Nothing was lost. "
                + "The receiving screen says why; free some room there, or run \"verify\" on both.")
    }
}

extension MessageLoop {
    func handleSettlement(_ message: Message) {
        if case .settle(let theirs) = message {
            visit.state.withLock { $0.agreement.lastHeard = theirs }
            owedSettlements = min(owedSettlements + 1, 1000)
            if replicator.isIdle { replicator.fetcher.retryFailed() }
        } else if case .settled(let theirs) = message {
            visit.state.update { state in
                (state.agreement.theirs, state.agreement.lastHeard) = (theirs, theirs)
                state.agreement.answered = min(state.agreement.answered + 1, state.agreement.asked)
            }
        }
    }

    func answerSettlements() {
        guard owedSettlements > 0 else { return }
        visit.contents.withAnnouncedFingerprint { fingerprint in
            for _ in 0..<owedSettlements { visit.connection.send(.settled(fingerprint)) }
        }
        owedSettlements = 0
    }
}
