import PairSafeStore

extension Meeting {
    /// Evens out every shared safe without unsealing a half, and ends the meeting. Returns what could not be fetched.
    func trade(isQuiet: Bool) throws -> PairSafeError? {
        var failure: PairSafeError?
        let meter = ProgressMeter(conversation.call)
        let shared = own.safesShared(with: theirs).compactMap(store.state.safe)
        try conversation.guarded {
            for safe in shared {
                // Otherwise a copy of the partner's files could remove every item, with nobody there to hear it.
                guard !safe.rules.alwaysComparesWords || hasComparedWords else {
                    person.notice(
                        "needs-words", "\(safe.name) always needs words, so it syncs only while it is open.")
                    continue
                }
                guard sharedEpoch(of: safe) != nil else {
                    failure = failure ?? .oldHalf(of: safe.name)
                    continue
                }
                noticeOldCopy(of: safe)
                let dropsFailure = try tradeDrops(of: safe, isOpening: false)?.failure
                let items = try store.items(of: safe.id)
                person.noticeDamage(in: items, of: safe.name)
                let replicator = Replicator(items: items, conversation: conversation, mode: .closed, meter: meter)
                try replicator.runToEnd(in: conversation)
                report(replicator, of: safe, isQuiet: isQuiet)
                failure = failure ?? replicator.fetcher.failureSummary(in: safe.name) ?? dropsFailure
            }
        }
        conversation.connection.close()
        if shared.isEmpty && !isQuiet { person.notice("synced", "Met \(partner.name). You share no safe.") }
        try offerCleanUp(of: newlyClosed)
        return failure
    }

    private func report(_ replicator: Replicator, of safe: KnownSafe, isQuiet: Bool) {
        var parts = replicator.carried("item")
        if replicator.removed > 0 {
            parts.append(
                "\(partner.name) had removed \(counted(replicator.removed, "item")), which the next opening can still bring back"
            )
        }
        if isQuiet && parts.isEmpty { return }
        if replicator.deferred > 0 {
            parts.append("\(counted(replicator.deferred, "new item")) will come at the next opening")
        }
        person.notice(
            "synced", "\(safe.name): \(parts.isEmpty ? "nothing to carry" : parts.joined(separator: "; ")).")
    }
}

extension Replicator {
    /// Such as "received 2 items", for each way that something went.
    func carried(_ noun: String) -> [String] {
        [(received, "received"), (supplier.sent, "sent")].filter { $0.0 > 0 }.map { "\($1) \(counted($0, noun))" }
    }
}

extension Fetcher {
    func failureSummary(in safe: String) -> PairSafeError? {
        guard let first = failures.min(by: { $0.key < $1.key }) else { return nil }
        let cause = PairSafeError(explaining: missingRoom.map(StoreError.noRoom) ?? first.value)
        let which = failures.count == 1 ? "Item \(first.key.hex)" : counted(failures.count, "item")
        return PairSafeError(cause.kind, cause.code, "\(which) of \(safe) did not arrive. \(cause.message)")
    }
}

extension BlockingPerson {
    func noticeDamage(in items: ItemStore, of safe: String) {
        if items.wasLedgerDamaged {
            notice(
                "damaged",
                "Part of the ledger of \(safe) was damaged. It is being rebuilt from the items and the partner's.")
        }
        let missing = items.look { $0.ids(.missing).count }
        if missing > 0 {
            notice(
                "missing",
                "\(safe) is missing the files of \(counted(missing, "item")). The partner's copies are fetched.")
        }
    }
}
