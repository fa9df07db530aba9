import PairSafeProtocol

/// Hands each of the partner's messages to the part that it is for, in order and on one thread.
struct MessageLoop {
    /// The index waits for this much quiet, so that it never slows a transfer.
    private static let calm: Duration = .milliseconds(500)

    let session: SafeSession
    let parts: PartFetcher
    private var context: SessionContext { session.context }

    /// Returns once the safe has locked.
    func run() {
        do {
            let traffic = ItemTraffic(context, permissions: session.permissions, synchroniser: session.synchroniser)
            defer { traffic.windUp() }
            try listen(with: traffic)
        } catch {
            let failure = PairSafeError(explaining: error)
            if case ConnectionEnd.aborted = error {
                context.person.notice(failure)
            } else if context.life.lockReason == nil {
                context.person.notice(failure)
                context.connection.send(.abort(failure.abortReason))
                context.connection.drain()
            }
            context.life.lock(because: .connectionLost)
        }
        session.synchroniser.jobs.close()
    }

    /// Messages that arrived just before the partner left are still read: one may be the answer that a call awaits.
    private func listen(with traffic: ItemTraffic) throws {
        let (never, jobs) = (Cancellation(), session.synchroniser.jobs)
        while true {
            try traffic.advance(after: jobs.takeAll())
            let calm = context.items.isIndexDue ? context.scheduler.now + Self.calm : nil
            if let message = try context.connection.receive(
                until: calm, unless: never, interruptedBy: { !jobs.isEmpty })
            {
                try route(message, traffic: traffic)
            } else if let calm, context.scheduler.now >= calm {
                context.items.refreshIndex()
            }
        }
    }

    private func route(_ message: Message, traffic: ItemTraffic) throws {
        let features = context.conversation.session.features
        switch message {
        case .settle, .settled: try session.synchroniser.handle(message, in: traffic)
        case .request, .reply, .withdraw, .exportAllowed, .readLimit, .wantParts, .nearby:
            try session.permissions.partnerRequests.handle(message)
        case .oneQuestion where features.contains(.oneQuestion): try session.permissions.partnerRequests.handle(message)
        case .look(let step) where features.contains(.lookTogether): session.looks.receive(step)
        case .idleWarning(let seconds) where features.contains(.idleNews):
            context.person.notice(
                .partnerIdle,
                "\(context.partner) is idle. The safe locks in \(counted(Int(seconds), "second")) unless they do something."
            )
        case .parts(let number, let wrapped): parts.receive(wrapped, number: number)
        case .newKeys, .dropKey, .half, .openingPart, .stored, .ready: try session.rekeyer.handle(message)
        case .dropShares, .dropGone, .dropsLeft: try session.inbox.handle(message)
        case .adding(let items, let done, let total):
            context.life.idleness.noteActivity()
            context.meter.report(.partnerAdding, items: items, done: done, total: total)
        default: try traffic.handle(message)
        }
    }
}
