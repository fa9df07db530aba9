import PairSafeCrypto
import PairSafeStore

/// Turns this side's drops into items. Only the dropper's machine does that, so it cannot happen twice at once.
extension SafeSession {
    func takeInDropsIfAgreed() {
        let work = state.update { state -> (Inbox, [(id: ItemID, key: SafeKey?)])? in
            let open = state.inbox
            guard state.lockReason == nil, open.hasAgreed, !open.isTakingIn, let shares = open.partnersShares,
                let store = open.store
            else { return nil }
            let own = open.waiting.filter { isMine($0.key) }.sorted {
                ($0.value.drop.date, $0.key) < ($1.value.drop.date, $1.key)
            }
            guard !own.isEmpty else { return nil }
            state.inbox.isTakingIn = true
            return (store, own.map { id, waiting in (id, waiting.share.flatMap { shares[id].map($0.joined) }) })
        }
        guard let (inbox, drops) = work else { return }
        scheduler.spawn("inbox") { [self] in
            var report = AddReport()
            do {
                try perform(Cancellation()) { call in
                    // A restored machine must first have the partner's items, to know a duplicate.
                    try awaitArrivals(during: call)
                    for (id, key) in drops { try takeIn(id, key: key, from: inbox, report: &report, call: call) }
                }
            } catch {
                let failure = PairSafeError(explaining: error)
                if lockReason == nil {
                    person.notice(failure.code, "Your drops stay in the inbox. \(failure.message)")
                }
            }
            if report.added > 0, lockReason == nil {
                person.notice(
                    "accepted",
                    "Took in \(counted(report.added, "file")) that you dropped (\(byteCount(report.bytes))).")
            }
            state.update { state in
                state.inbox.isTakingIn = false
                guard state.inbox.waiting.keys.contains(where: isMine) else { return }
                state.inbox.setbacks += 1
                state.inbox.isStalled = true
                connection.send(.dropsLeft)
            }
        }
    }

    private func takeIn(_ id: ItemID, key: SafeKey?, from inbox: Inbox, report: inout AddReport, call: CallContext)
        throws
    {
        guard let key, let receipt = state.withLock({ $0.inbox.receipts[id] }),
            inbox.drops.look({ $0.standing(of: id) }) == .held
        else { return }
        guard try survivesReading({ try inbox.drops.checkChecksum(of: id) { _ in try call.cancellation.check() } })
        else {
            return try inbox.setAside(id, telling: person)
        }
        let reader = try ItemReader(id, file: inbox.drops.open(id), keys: DropKeys(id: id, key: key, safe: safe.id))
        var item: ItemID?
        let added: AddReport
        do {
            added = try add(copyOf: reader, during: call) { new in
                try inbox.beginAccepting(id, receipt: receipt, as: new)
                item = new
            }
        } catch {
            // The item's file may be in place all the same. Until that is decided, the record of it has to stay.
            if let item, contents.items.look({ $0.standing(of: item) }) == nil { inbox.drops.treatAsMissing(id) }
            throw error
        }
        report.added += added.added
        report.bytes += added.bytes
        try inbox.finishAccepting([id, receipt])
        announceGone(id, receipt: receipt)
    }
}
