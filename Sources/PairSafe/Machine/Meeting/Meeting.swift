import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Two partners who know each other and have each recorded the other's news.
struct Meeting {
    let machine: MachineCore
    let conversation: Conversation
    let partner: KnownPartner
    let own: Agenda
    let theirs: Agenda
    let hasComparedWords: Bool
    /// Safes that we learned just now to be closed.
    let newlyClosed: [KnownSafe]

    var plan: Plan { Plan(own: own, theirs: theirs) }
    var store: MachineStore { machine.store }
    var person: any BlockingPerson { conversation.call.person }
    var protectionWording: ProtectionWording {
        ProtectionWording(session: conversation.session, own: machine.environment.protection, partner: partner.name)
    }

    init(
        machine: MachineCore, conversation: Conversation, partner id: PartnerID, purpose: Agenda.Purpose,
        hasComparedWords: Bool
    ) throws {
        let state = machine.store.state
        guard let partner = state.partner(id) else { throw ProtocolError.unknownPartner }
        own = Agenda(
            purpose: purpose,
            safes: state.safes(with: id).map { machine.store.summary(of: $0, in: conversation.session) },
            destroyed: state.tombstones.filter { $0.partner == id }.map(\.safe), isLeaving: partner.standing == .leaving
        )
        let (theirs, theirNearby) = try Self.exchange(
            own, about: state.safes(with: id), with: partner, in: conversation)
        self.machine = machine
        self.conversation = conversation
        self.partner = partner
        self.theirs = theirs
        self.hasComparedWords = hasComparedWords
        // Without words this could be a copy of their files, and its news must not lead anyone to delete a half.
        let doubted = state.safes(with: id).filter { $0.rules.alwaysComparesWords && !hasComparedWords }
        let destroyed = Set(theirs.destroyed).subtracting(doubted.map(\.id))
        newlyClosed = state.safes(with: id).filter { $0.standing != .closed && destroyed.contains($0.id) }
        for safe in doubted where theirs.destroyed.contains(safe.id) {
            person.notice(
                .closed,
                "\(partner.name)'s machine says that \(safe.name) is closed. No words were compared, so ask them "
                    + "before you run \"pairsafe destroy\".")
        }
        try recordNews(destroyed: destroyed, nearby: theirNearby)
        try recordPartnersBackups()
        try conversation.exchange(.stored)
        try forgetPartnerIfDone()
    }

    /// The newest halves that both machines hold. Nil if the other's files are from before a rekey, or ours are.
    func sharedEpoch(of safe: KnownSafe) -> Epoch? {
        let (session, marks) = (conversation.session, theirs.safe(safe.id)?.epochs ?? [])
        return store.usableEpochs(of: safe).filter { marks.contains(session.mark(of: $0, by: session.role.other)) }
            .max { ($0.number, $0.tag) < ($1.number, $1.tag) }
    }

    /// Tells both people if either machine has gone back to an old copy of its files.
    func noticeOldCopy(of safe: KnownSafe) {
        guard let ours = own.safe(safe.id), let other = theirs.safe(safe.id) else { return }
        guard ours.isOldCopy(against: other) || other.isOldCopy(against: ours) else { return }
        let whose = ours.isOldCopy(against: other) ? "This machine" : "\(partner.name)'s machine"
        person.notice(.oldCopy, "\(whose) has an old copy of \(safe.name). It is being brought up to date.")
    }

    /// A message alone never erases a half: the person decides.
    func offerCleanUp(of safes: [KnownSafe], until deadline: Duration? = nil) throws {
        for safe in safes {
            let text =
                "Delete your half and the stored items of \(safe.name) for good? If in doubt, ask \(partner.name) first."
            if try conversation.call.ask(Question(.cleanup, text), until: deadline) == .yes {
                try store.destroy([safe.id])
                person.notice(.cleanedUp, "Deleted what was left of \(safe.name).")
            } else {
                person.notice(.kept, "Kept \(safe.name). \"pairsafe destroy\" deletes it.")
            }
        }
    }

    /// Returns the partner's agenda, and which safes have the nearby rule there.
    private static func exchange(
        _ own: Agenda, about safes: [KnownSafe], with partner: KnownPartner, in conversation: Conversation
    ) throws
        -> (Agenda, nearby: [SafeID])
    {
        let createsNearby = if case .create(_, let rules, _) = own.purpose { rules.isNearby } else { false }
        let knowsNearby = conversation.session.features.contains(.nearby)
        guard knowsNearby || !createsNearby else { throw NearbyWording.unknown(to: partner.name) }
        let ours = NearbySafes(ids: safes.filter(\.rules.isNearby).map(\.id), includesNew: createsNearby)
        if knowsNearby { conversation.connection.send(.nearbySafes(ours)) }
        conversation.connection.send(.agenda(own))
        let first = knowsNearby ? try conversation.receive() : .nearbySafes(NearbySafes(ids: [], includesNew: false))
        guard case .nearbySafes(let nearby) = first, case .agenda(let theirs) = try conversation.receive() else {
            throw ProtocolError.outOfTurn
        }
        return (nearby.applied(to: theirs), nearby.ids)
    }

    private func recordNews(destroyed: Set<SafeID>, nearby: [SafeID]) throws {
        let before = store.state.safes(with: partner.id)
        let after = before.map { safe in
            var safe = safe
            if let other = theirs.safe(safe.id) {
                safe.rules.allowsExport = safe.rules.allowsExport && other.allowsExport
                safe.rules.readLimit = min(safe.rules.readLimit, other.readLimit)
                safe.rules.isNearby = safe.rules.isNearby || nearby.contains(safe.id)
                if safe.standing == .closed { safe.standing = .ready }
            }
            if destroyed.contains(safe.id) { safe.standing = .closed }
            return safe
        }
        let standing =
            partner.standing == .leaving ? .leaving : theirs.isLeaving ? .gone : KnownPartner.Standing.paired
        guard after != before || standing != partner.standing else { return }
        try store.update { state in
            for safe in after { state.changeSafe(safe.id) { $0 = safe } }
            state.changePartner(partner.id) { $0.standing = standing }
        }
        for safe in newlyClosed {
            person.notice(.closed, "\(safe.name) is closed: \(partner.name) destroyed their half.")
        }
        for (old, new) in zip(before, after) where old.rules != new.rules {
            person.notice(.policy, "\(new.name) now has the tighter policy of \(partner.name)'s machine.")
        }
        if standing == .gone && partner.standing != .gone {
            person.notice(.unpaired, "\(partner.name) has unpaired.")
        }
    }

    private func recordPartnersBackups() throws {
        let known = store.state.recovery.backedUpByPartner
        let changed = store.state.safes(with: partner.id).filter { safe in
            theirs.safe(safe.id).map { $0.isBackedUp != known.contains(safe.id) } ?? false
        }
        guard !changed.isEmpty else { return }
        for safe in changed where !known.contains(safe.id) {
            person.notice(
                .partnerBackup,
                "\(partner.name) has a backup of their half of \(safe.name). It opens nothing without your half.")
        }
        try store.update { $0.recovery.backedUpByPartner.formSymmetricDifference(changed.map(\.id)) }
    }

    private func forgetPartnerIfDone() throws {
        guard own.isLeaving || theirs.isLeaving, own.safes.isEmpty else { return }
        try store.update { $0.partners.removeAll { $0.id == partner.id } }
        if own.isLeaving { person.notice(.unpaired, "\(partner.name) has been told, and is now forgotten.") }
    }
}

extension MachineStore {
    fileprivate func summary(of safe: KnownSafe, in session: Session) -> Agenda.Safe {
        Agenda.Safe(
            id: safe.id, epochs: usableEpochs(of: safe).map { session.mark(of: $0, by: session.role) },
            openings: safe.openings,
            confirmedOpenings: safe.confirmedOpenings, allowsExport: safe.rules.allowsExport,
            readLimit: safe.rules.readLimit,
            isBackedUp: state.recovery.isBackedUp(safe), hasDrops: hasDrops(in: safe.id))
    }
}
