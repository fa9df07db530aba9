import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Raising the risk takes both people; lowering it takes one.
extension SafeSession {
    package func setExport(allowed: Bool, cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            guard allowed else {
                connection.sendUrgently(.exportAllowed(false))
                return try turnExportOff()
            }
            let (isOn, bans) = state.withLock { ($0.consent.allowsExport, $0.consent.exportBans) }
            guard !isOn else { return }
            try request(.allowExport, during: call)
            try setExportOn { $0.exportBans == bans }
            try checkExportAllowed()
            connection.send(.exportAllowed(true))
        }
    }

    package func requestMount(cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            let bans = try checkExportAllowed()
            try request(.mount, during: call)
            try checkExportAllowed(since: bans)
            contents.log.note(.mounted, by: .you)
        }
    }

    /// A yes that was given before export was last turned off no longer counts. Returns what to pass as `since` later.
    @discardableResult
    func checkExportAllowed(since bans: Int? = nil) throws -> Int {
        let (isOn, current) = state.withLock { ($0.consent.allowsExport, $0.consent.exportBans) }
        guard isOn, current == bans ?? current else {
            throw PairSafeError(
                .refused, "no-export",
                "This safe does not allow export or mount. \"policy export on\" changes that, if you both agree.")
        }
        return current
    }

    /// Returns the request's number, and only if the partner said yes.
    @discardableResult
    func request(_ request: Request, during call: CallContext) throws -> UInt32 {
        let number = state.withLock { state in
            state.consent.lastNumber += 1
            state.consent.replies[state.consent.lastNumber] = .some(nil)
            return state.consent.lastNumber
        }
        defer {
            if state.withLock({ $0.consent.replies.removeValue(forKey: number) }) == .some(nil) {
                connection.send(.withdraw(number))
            }
        }
        connection.send(.request(number, request))
        person.notice("asked", "Waiting for \(partner) to agree...")
        guard let isGranted = try hear(until: call.deadline, during: call, { $0.consent.replies[number] ?? nil }) else {
            throw PairSafeError(.refused, "no-answer", "\(partner) did not answer in time. Nothing was changed.")
        }
        guard isGranted else {
            // The partner's no to a revival may have deleted the copies.
            let outcome =
                if case .revive = request { "did not agree. Nothing was brought back." } else {
                    "said no. Nothing was changed."
                }
            throw PairSafeError(.refused, "declined", "\(partner) \(outcome)")
        }
        return number
    }

    func handleConsent(_ message: Message) throws {
        switch message {
        case .request(let number, let request):
            consider(request, number: number)
        case .reply(let number, let isGranted):
            state.update { if $0.consent.replies[number] == .some(nil) { $0.consent.replies[number] = isGranted } }
        case .withdraw(let number):
            if state.withLock({ $0.consent.asking[number] != nil }) { withdrawQuestions() }
            if let unused = state.withLock({
                $0.consent.latestExport?.number == number ? $0.consent.latestExport.take() : nil
            }) {
                contents.log.noteUnusedExport(of: unused.named, hasMore: unused.more > 0)
            }
        case .exportAllowed(false):
            guard state.withLock({ $0.consent.allowsExport }) else { return banExport() }
            try turnExportOff()
            person.notice("policy", "\(partner) turned export off.")
        case .exportAllowed(true):
            if try setExportOn(if: \.hasGrantedExportOn) { person.notice("policy", "Export is on.") }
        default:
            throw ProtocolError.outOfTurn
        }
    }

    /// Every question that the partner caused goes, or one that was queued would take the first one's place on the
    /// screen, and the yes that was meant for that.
    func withdrawQuestions() {
        let open = state.withLock { state in
            state.consent.quietUntil = scheduler.now + Consent.pauseAfterWithdrawal
            return state.consent.asking.sorted { $0.key > $1.key }.map(\.value)
                + [state.inbox.question].compactMap { $0 }
        }
        for question in open { question.cancel() }
    }

    /// Nil if it was withdrawn, or the safe locked.
    func askForPartner(_ question: Question, unless withdrawal: Cancellation) -> Answer? {
        try? lifetime.during {
            let quietUntil = state.withLock { $0.consent.quietUntil }
            _ = try state.wait(until: quietUntil, unless: withdrawal) { _ -> Void? in nil }
            return try conversation.call.cancelled(by: withdrawal).ask(question)
        } onCancel: {
            withdrawal.cancel()
        }
    }

    /// Our own records decide whether the person is even asked.
    private func consider(_ request: Request, number: UInt32) {
        var narrowed = request
        if case .revive(let ids) = request {
            // A yes must not stretch to items that the partner goes on to remove.
            var seen: Set<ItemID> = []
            narrowed = .revive(
                contents.items.look { index in
                    ids.filter { !$0.isRecord && index.standing(of: $0) == .removed && seen.insert($0).inserted }
                })
        }
        let (request, withdrawal) = (narrowed, Cancellation())
        let before = state.withLock { state -> Consent? in
            let consent = state.consent
            guard request.isPossible(allowsExport: consent.allowsExport, isStrict: keys.isStrict) else { return nil }
            guard request != .rekey || state.inbox.isEmpty(for: safe.side) else { return nil }
            guard consent.asking.count < Consent.mostOpenRequests, consent.asking[number] == nil else { return nil }
            state.consent.asking[number] = withdrawal
            return consent
        }
        guard let before else { return connection.send(.reply(number, isGranted: false)) }
        let question = question(for: request)
        scheduler.spawn("ask") { [self] in
            let answer = askForPartner(question, unless: withdrawal)
            if answer == .yes { noteActivity() }
            let isGranted = state.withLock { state in
                state.consent.asking[number] = nil
                return answer == .yes && state.consent.grant(request, askedAt: before, by: safe.side)
            }
            if isGranted { logGrant(of: request, number: number) }
            if answer == .no, lockReason == nil, case .revive(let ids) = request {
                try? UnseenRemovals(self).confirm(ids)
            }
            connection.send(.reply(number, isGranted: isGranted))
        }
    }

    private func logGrant(of request: Request, number: UInt32) {
        if request == .mount { contents.log.note(.mounted, by: .partner) }
        guard case .export(let count, _, let first) = request else { return }
        let named = contents.catalog.named(first)
        contents.log.note(.exported, by: .partner, named, andMore: count - named.count)
        state.withLock { $0.consent.latestExport = (number, named, count - named.count) }
    }

    private func question(for request: Request) -> Question {
        switch request {
        case .export(let count, let bytes, let first):
            let names = listed(contents.catalog.names(of: first).map(readable), of: count)
            return Question(
                .export, "\(partner) wants to export \(names) (\(byteCount(bytes))). \(Self.allow(count))",
                isPartnersRequest: true
            )
        case .mount:
            let text =
                "\(partner) wants to mount the safe, so that any program there can read and copy every item. Allow it?"
            return Question(.mount, text, isPartnersRequest: true)
        case .read(let count, let first):
            let named = (try? contents.log.firstNames(of: contents.catalog.named(first))) ?? []
            let names = listed(named.map { readable($0.name) }, of: count)
            return Question(.read, "\(partner) wants to read \(names). \(Self.allow(count))", isPartnersRequest: true)
        case .raiseReadLimit(let limit):
            let text =
                "\(partner) wants to let each of you read \(counted(Int(limit), "item")) unasked at an opening. Allow it?"
            return Question(.policy, text, isPartnersRequest: true)
        case .revive(let ids):
            let named = (try? contents.log.firstNames(of: Revival.unnamed(ids.prefix(Request.mostItemsNamed)))) ?? []
            let names = listed(named.map { readable($0.name) }, of: ids.count)
            let text = "\(partner) wants to read removed items and add them again; a no deletes them: \(names). "
            return Question(.restore, text + Self.allow(ids.count), isPartnersRequest: true)
        case .allowExport:
            return Question(
                .policy, "\(partner) wants to turn export on in this safe. Allow it?", isPartnersRequest: true)
        case .rekey:
            return Question(.rekey, "\(partner) wants to rekey. \(Rekeying.warning) Go ahead?", isPartnersRequest: true)
        }
    }

    /// The count comes last, where no name can hide it.
    static func allow(_ count: Int) -> String { count == 1 ? "Allow it?" : "Allow all \(count)?" }

    private func banExport() {
        state.withLock { state in
            (state.consent.allowsExport, state.consent.hasGrantedExportOn) = (false, false)
            state.consent.exportBans += 1
        }
    }

    /// Off holds from this moment, even if it cannot be stored.
    private func turnExportOff() throws {
        banExport()
        try storePolicy()
    }

    @discardableResult
    private func setExportOn(if isAgreed: (Consent) -> Bool) throws -> Bool {
        let isChanged = state.withLock { state in
            guard isAgreed(state.consent), !state.consent.allowsExport else { return false }
            (state.consent.allowsExport, state.consent.hasGrantedExportOn) = (true, false)
            return true
        }
        if isChanged { try storePolicy() }
        return isChanged
    }

    /// The value is read inside the update, so of two racing changes the later one is what stays on the disk.
    func storePolicy() throws {
        try machine.store.update { stored in
            let consent = state.withLock { $0.consent }
            stored.changeSafe(safe.id) {
                ($0.rules.allowsExport, $0.rules.readLimit) = (consent.allowsExport, consent.readLimit)
            }
        }
    }
}
