import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

struct InboxTrade {
    let meeting: Meeting
    let safe: KnownSafe
    private var conversation: Conversation { meeting.conversation }

    /// Evens out the two inboxes, if either machine has a drop. An opening fetches only this side's own drops, which
    /// a restored machine lacks: the partner's are about to come as items.
    func run(isOpening: Bool) throws -> (inbox: Inbox, failure: PairSafeError?)? {
        guard meeting.own.safe(safe.id)?.hasDrops == true || meeting.theirs.safe(safe.id)?.hasDrops == true else {
            return nil
        }
        let inbox = try meeting.store.inbox(of: safe.id)
        var (load, leftOut) = (inbox.load, 0)
        var hooks = Replicator.Hooks()
        hooks.admits = { entry in
            let (isOurs, row) = (DropSeal.dropper(of: entry.id) == safe.side, inbox.drops.look { $0.row(of: entry.id) })
            guard !entry.id.isRecord else { return false }
            if entry.isRemoval { return !isOurs || row?.standing != .held }
            guard isOurs || !isOpening else { return false }
            if let row { return entry.size == row.size }
            guard load.files < Limits.waitingDrops, load.bytes + entry.size <= Inbox.mostStoredBytes else {
                leftOut += 1
                return false
            }
            load = (load.files + 1, load.bytes + entry.size)
            return true
        }
        let replicator = Replicator(
            items: inbox.drops, conversation: conversation, mode: .inbox, meter: ProgressMeter(conversation.call),
            hooks: hooks)
        try replicator.runToEnd(in: conversation)
        let parts = replicator.carried("drop")
        if !parts.isEmpty {
            meeting.person.notice(.drops, "\(safe.name): \(parts.joined(separator: "; ")), for the next opening.")
        }
        if leftOut > 0 {
            meeting.person.notice(
                .inboxFull,
                "The inbox of \(safe.name) is full here, so \(counted(leftOut, "drop")) stayed with \(meeting.partner.name)."
            )
        }
        return (inbox, replicator.fetcher.failureSummary(in: "the inbox of \(safe.name)"))
    }

    /// Each side lists its own drops, and unseals its share of all of them while it has its half at hand.
    func open(epoch: Epoch, half: Half) throws -> (store: Inbox?, exchange: InboxExchange) {
        guard let (inbox, failure) = try run(isOpening: true) else {
            return (nil, InboxExchange(session: conversation.session, side: safe.side))
        }
        if let failure { meeting.person.notice(failure) }
        var (waiting, receipts): ([(WaitingDrop, DropShare)], [ItemID: ItemID]) = ([], [:])
        func take(_ drop: WaitingDrop) -> Bool {
            guard let share = drop.seal.share(of: safe.side, half: half, safe: safe.id, epoch: epoch) else {
                return false
            }
            waiting.append((drop, share))
            return true
        }
        let isHybrid = conversation.session.protection == .hybrid
        var (ours, needingMLKEM): ([WaitingDrop], Int) = ([], 0)
        for id in inbox.ids(droppedBy: safe.side) where ours.count < Limits.waitingDrops {
            let receipt = DropSeal.receipt(for: id, half: half)
            if inbox.drops.look({ $0.standing(of: receipt) }) == .removed { try inbox.drops.remove([id]) }
            receipts[id] = receipt
            guard let row = inbox.drops.look({ $0.row(of: id) }), row.standing == .held else { continue }
            var drop: WaitingDrop?
            _ = try survivesReading {
                drop = WaitingDrop(
                    seal: try inbox.seal(ofOwn: id, safe: safe.id, epoch: epoch), size: row.size, date: row.date)
            }
            if drop?.seal.ciphertext != nil, !isHybrid {
                needingMLKEM += 1
            } else if let drop, take(drop) {
                ours.append(drop)
            } else {
                try inbox.setAside(id, telling: meeting.person)
            }
        }
        if needingMLKEM > 0 {
            meeting.person.notice(
                .needsMLKEM,
                "The inbox keeps \(counted(needingMLKEM, "drop")) of yours until both machines have ML-KEM again. "
                    + ProtectionWording.remedy)
        }
        conversation.connection.send(isHybrid ? .hybridDrops(ours) : .drops(ours))
        let others =
            switch (try conversation.receive(), isHybrid) {
            case (.drops(let drops), false), (.hybridDrops(let drops), true): drops
            default: throw ProtocolError.outOfTurn
            }
        guard others.allSatisfy({ DropSeal.dropper(of: $0.seal.id) != safe.side && take($0) }) else {
            throw ProtocolError.malformed
        }
        return (
            inbox, InboxExchange(session: conversation.session, side: safe.side, drops: waiting, receipts: receipts)
        )
    }
}
