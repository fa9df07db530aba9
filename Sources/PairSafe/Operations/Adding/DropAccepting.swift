import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Turns this side's drops into items, once both people have agreed.
struct DropAccepting: SafeOperation {
    let session: SafeSession
    let call: CallContext

    @Sendable static func run(in session: SafeSession, from inbox: Inbox, drops: [InboxExchange.Accepted]) {
        var (report, failure): (AddReport, PairSafeError?) = (AddReport(), nil)
        do {
            try session.life.perform(Cancellation()) { call in
                // A restored machine must first have the partner's items, to know a duplicate.
                try session.synchroniser.awaitArrivals(during: call)
                for drop in drops {
                    try DropAccepting(session: session, call: call).takeIn(drop, from: inbox, report: &report)
                }
            }
        } catch {
            failure = PairSafeError(explaining: error)
        }
        guard session.life.lockReason == nil, case let person = session.context.person else { return }
        if let failure {
            person.notice(PairSafeError(failure.kind, failure.code, "Your drops stay in the inbox. \(failure.message)"))
        }
        if report.added > 0 {
            person.notice(
                .accepted, "Took in \(counted(report.added, "file")) that you dropped (\(byteCount(report.bytes))).")
        }
    }

    private func takeIn(_ drop: InboxExchange.Accepted, from inbox: Inbox, report: inout AddReport) throws {
        let (id, key, receipt) = drop
        guard inbox.drops.look({ $0.standing(of: id) }) == .held else { return }
        guard try survivesReading({ try inbox.drops.checkChecksum(of: id) { _ in try call.cancellation.check() } })
        else {
            return try inbox.setAside(id, telling: person)
        }
        let reader = try ItemReader(
            id, file: inbox.drops.open(id), keys: DropKeys(id: id, key: key, safe: session.context.safe.id))
        var item: ItemID?
        do {
            let added = try StreamAdding(session: session, call: call).add(copyOf: reader) { new in
                try inbox.beginAccepting(id, receipt: receipt, as: new)
                item = new
            }
            report.include(added)
        } catch {
            // The item's file may be in place all the same. Until that is decided, the record of it has to stay.
            if let item, itemSet.look({ $0.standing(of: item) }) == nil { inbox.drops.treatAsMissing(id) }
            throw error
        }
        try inbox.finishAccepting([id, receipt])
        session.inbox.forget(id)
    }
}
