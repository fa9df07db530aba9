import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// From two agendas to an open safe. Creating is opening with fresh halves.
struct Opening {
    private typealias Joined = (safe: KnownSafe, epoch: Epoch, half: Half, key: SafeKey)

    let meeting: Meeting
    let words: WordsBudget
    let resumption: Resumption?

    private var conversation: Conversation { meeting.conversation }
    private var store: MachineStore { meeting.store }

    func run(idleLimit: Duration?) throws -> SafeSession {
        if let refusal = meeting.refusal {
            // The partner's machine works out the same refusal by itself.
            conversation.connection.close()
            try meeting.offerCleanUp(of: meeting.newlyClosed)
            try meeting.refuseIfClosed()
            throw refusal
        }
        return try conversation.guarded {
            try resumption?.confirm(at: meeting)
            // The partner is waiting, so this question may take only part of their patience.
            let call = conversation.call
            try meeting.offerCleanUp(of: meeting.newlyClosed, until: call.scheduler.now + call.rendezvous.timeout / 4)
            let (safe, epoch, half, key) = try joinHalves()
            let keys = try keySource(for: safe, key: key, half: half, epoch: epoch, on: conversation.connection)
            try record(safe, at: epoch)
            noticeOlderPartner(in: safe)
            let drops = try InboxTrade(meeting: meeting, safe: safe).open(epoch: epoch, half: half)
            return SafeSession(
                try context(for: safe, at: epoch, keys: keys), drops: drops, idleLimit: idleLimit,
                acceptDrops: DropAccepting.run)
        }
    }

    private func context(for safe: KnownSafe, at epoch: Epoch, keys: any KeySource) throws -> SessionContext {
        let open = Conversation(
            connection: conversation.connection, call: conversation.call.cancelled(by: Cancellation()))
        let items = try ItemSet(
            store: store.items(of: safe.id), keys: keys, safe: safe, partner: meeting.partner.name, conversation: open)
        let life = SessionLife(in: open, items: items, vacate: meeting.machine.vacate)
        return SessionContext(
            safe: safe, store: store, conversation: open, items: items, life: life, meter: ProgressMeter(open.call),
            rekeyAdvice: rekeyAdvice(for: safe, at: epoch), lackOfPostQuantum: meeting.protectionWording.lack,
            keptHalves: meeting.machine.keptHalves, earlierReads: resumption?.reads)
    }

    /// `safe` is its record from before this opening.
    private func rekeyAdvice(for safe: KnownSafe, at epoch: Epoch) -> [String] {
        let isFirstHybrid =
            epoch.partnersHybridKey != nil
            && safe.epochs.contains { $0.tag == epoch.tag && $0.partnersHybridKey == nil }
        let moved = "A half has moved. \"rekey\" makes any copy of the old machine's files useless."
        let hybrid =
            "Your connection is now post-quantum, but an earlier one could have been recorded. \"rekey\" keeps new "
            + "items safe from that. It encrypts nothing again: an old recording still exposes the items that are here now."
        return (safe.advisesRekey ? [moved] : []) + (isFirstHybrid ? [hybrid] : [])
    }

    /// Once for each safe. Failing to remember that costs only a repeat.
    private func noticeOlderPartner(in safe: KnownSafe) {
        let reminder = Reminder.olderPartner(of: safe.id, in: store)
        guard (conversation.session.protection == .classical) != reminder.isSet else { return }
        if reminder.isSet {
            try? reminder.clear()
        } else {
            meeting.person.notice(.olderPartner, meeting.protectionWording.olderPartner)
            try? reminder.set()
        }
    }

    private func joinHalves() throws -> Joined {
        switch meeting.plan {
        case .create(let name, let rules, let isAgreed): return try create(name, rules: rules, isAgreed: isAgreed)
        case .open(let safe): return try open(safe)
        case .choose(let safes): return try open(SafeChoice(meeting: meeting).choose(among: safes))
        case .trade, .disagreement, .unshared, .nothingShared: throw ProtocolError.outOfTurn
        }
    }

    private func open(_ id: SafeID) throws -> Joined {
        guard let safe = store.state.safe(id) else { throw ProtocolError.outOfTurn }
        guard var epoch = meeting.sharedEpoch(of: safe) else { throw PairSafeError.oldHalf(of: safe.name) }
        let hasCompared = try safe.rules.isNearby && NearbyGate(meeting: meeting).pass(to: safe.name, orCompare: words)
        if !hasCompared { try compareWordsIfRuled(by: safe.rules) }
        if conversation.session.protection < .hybrid, epoch.partnersHybridKey != nil {
            // Before the half crosses, so that the next hybrid opening advises a rekey even if this one is cut short.
            try store.forgetHybridKey(of: epoch, in: id)
        }
        let half =
            try meeting.machine.keptHalves[epoch]
            ?? store.half(of: safe, epoch: epoch, shareKey: meeting.machine.shareKey())
        try conversation.connection.requirePresence()
        let joined = try conversation.run(
            HalfExchange(session: conversation.session, safe: id, kind: safe.rules.kind, half: half, epoch: epoch))
        epoch.partnersHybridKey = joined.hybridKey
        meeting.noticeOldCopy(of: safe)
        return (safe, epoch, half, joined.key)
    }

    private func create(_ name: String, rules: SafeRules, isAgreed: Bool) throws -> Joined {
        guard rules.readLimit == SafeRules.usualReadLimit else { throw ProtocolError.malformed }
        if !isAgreed {
            let remarks = [
                rules.kind == .strict ? "It is strict: each of you sees what the other reads." : nil,
                rules.allowsExport
                    ? "Items can be copied out when you both agree." : "Nothing can be copied out of it.",
                rules.alwaysComparesWords ? "You compare three words each time you open it." : nil,
                rules.isNearby ? "It opens only nearby, unless you compare words." : nil,
                "Without a backup, losing either machine or either passphrase loses it.",
            ]
            let text =
                "\(meeting.partner.name) wants to create the safe \"\(name)\" with you. \(remarks.compactMap(\.self).joined(separator: " ")) Create it?"

            let question = meeting.own.purpose == .open(nil) ? Question(.create, text, isPartnersRequest: true) : nil
            guard try conversation.bothAgree(question) else {
                throw PairSafeError(.refused, .declined, "\(name) was not created: one of you said no.")
            }
        }
        if rules.isNearby { try NearbyGate(meeting: meeting).requireShortLink() }
        try compareWordsIfRuled(by: rules)
        let (id, half) = (conversation.session.newSafeID, Half.random())
        try conversation.connection.requirePresence()
        let joined = try conversation.run(
            HalfExchange(session: conversation.session, safe: id, kind: rules.kind, half: half, epoch: nil))
        var epoch = Epoch(own: half.publicKeys(of: id), partner: joined.partner, key: joined.key, earlier: [])
        epoch.partnersHybridKey = joined.hybridKey
        let safe = KnownSafe(
            id: id, name: name, partner: meeting.partner.id, rules: rules,
            side: conversation.session.role.sideOfNewSafe, epoch: epoch
        )
        for old in store.state.safes(with: safe.partner) where old.name == name && old.standing == .pending {
            guard meeting.theirs.safe(old.id) == nil, try store.items(of: old.id).look(\.itemRows.isEmpty) else {
                continue
            }
            try store.discardUnfinished(old.id)
        }
        try store.store(half, of: safe, epoch: epoch)
        return (safe, epoch, half, joined.key)
    }

    private func compareWordsIfRuled(by rules: SafeRules) throws {
        if rules.alwaysComparesWords && !meeting.hasComparedWords {
            try words.compare(in: conversation, because: .opening)
        }
    }

    /// Two durable steps. Only after `stored` do we rely on the partner's record, and only after `ready` add items.
    private func record(_ safe: KnownSafe, at epoch: Epoch) throws {
        let number = max(safe.openings, meeting.theirs.safe(safe.id)?.openings ?? 0) + 1
        try store.update { state in
            if state.safe(safe.id) == nil { state.insert(safe) }
            state.changeSafe(safe.id) { $0.openings = number }
        }
        try conversation.exchange(.stored)
        try store.settle(safe.id, on: epoch) {
            ($0.standing, $0.confirmedOpenings, $0.advisesRekey) = (.ready, number, false)
        }
        let abandoned = store.state.safe(safe.id)?.epochs.filter { $0.number > epoch.number } ?? []
        for later in abandoned { try Reminder.abandoned(later, of: safe.id, in: store).set() }
        try Reminder.abandoned(epoch, of: safe.id, in: store).clear()
        if !abandoned.isEmpty {
            meeting.person.notice(
                .rekeyUnfinished,
                "A rekey of \(safe.name) was interrupted, so the old halves still open it. Run \"rekey\" again.")
        }
        try conversation.exchange(.ready)
    }
}
