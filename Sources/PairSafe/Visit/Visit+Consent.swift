import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// Who has asked for what, and what the safe's policy is now.
struct Consent {
    static let mostOpenRequests: Int = 4

    var allowsExport: Bool
    /// Rises whenever export is turned off, which voids every yes given before.
    var exportBans: Int = 0
    var lastNumber: UInt32 = 0
    /// Our requests, each with its reply once that has come.
    var replies: [UInt32: Bool?] = [:]
    /// The partner's requests that are on our screen.
    var asking: [UInt32: Cancellation] = [:]
    var hasGrantedExportOn: Bool = false
    var hasGrantedRekey: Bool = false
}

/// Raising the risk takes both people; lowering it takes one.
extension Visit {
    package func setExport(allowed: Bool, cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            guard allowed else {
                connection.send(.exportAllowed(false))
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

    /// Returns only if the partner said yes.
    func request(_ request: Request, during call: Call) throws {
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
        attendant.notice("asked", "Waiting for \(partner) to agree...")
        guard let isGranted = try hear(until: call.deadline, during: call, { $0.consent.replies[number] ?? nil }) else {
            throw PairSafeError(.refused, "no-answer", "\(partner) did not answer in time. Nothing was changed.")
        }
        guard isGranted else { throw PairSafeError(.refused, "declined", "\(partner) said no. Nothing was changed.") }
    }

    func handleConsent(_ message: Message) throws {
        switch message {
        case .request(let number, let request):
            consider(request, number: number)
        case .reply(let number, let isGranted):
            state.update { if $0.consent.replies[number] == .some(nil) { $0.consent.replies[number] = isGranted } }
        case .withdraw(let number):
            state.withLock { $0.consent.asking[number] }?.cancel()
        case .exportAllowed(false):
            guard state.withLock({ $0.consent.allowsExport }) else { return banExport() }
            try turnExportOff()
            attendant.notice("policy", "\(partner) turned export off.")
        case .exportAllowed(true):
            if try setExportOn(if: \.hasGrantedExportOn) { attendant.notice("policy", "Export is on.") }
        default:
            throw ProtocolError.outOfTurn
        }
    }

    /// Our own records decide whether the person is even asked.
    private func consider(_ request: Request, number: UInt32) {
        let withdrawal = Cancellation()
        let bans = state.withLock { state -> Int? in
            let consent = state.consent
            guard consent.allowsExport || request == .allowExport || request == .rekey else { return nil }
            guard consent.asking.count < Consent.mostOpenRequests, consent.asking[number] == nil else { return nil }
            state.consent.asking[number] = withdrawal
            return consent.exportBans
        }
        guard let bans else { return connection.send(.reply(number, isGranted: false)) }
        let question = question(for: request)
        scheduler.spawn("ask") { [self] in
            let answer = try? lifetime.during {
                try conversation.call.cancelled(by: withdrawal).ask(question)
            } onCancel: {
                withdrawal.cancel()
            }
            if answer == .yes { noteActivity() }
            let isGranted = state.withLock { state in
                state.consent.asking[number] = nil
                guard answer == .yes, request == .rekey || state.consent.exportBans == bans else { return false }
                if request == .allowExport { state.consent.hasGrantedExportOn = true }
                if request == .rekey { state.consent.hasGrantedRekey = true }
                return true
            }
            connection.send(.reply(number, isGranted: isGranted))
        }
    }

    private func question(for request: Request) -> Question {
        switch request {
        case .export(let count, let bytes, let first):
            let names = listed(contents.catalog.names(of: first).map(readable), of: count)
            return Question(
                .export, "\(partner) wants to export \(names) (\(byteCount(bytes))). Allow it?", isPartnersRequest: true
            )
        case .mount:
            let text =
                "\(partner) wants to mount the safe, so that any program there can read and copy every item. Allow it?"
            return Question(.mount, text, isPartnersRequest: true)
        case .allowExport:
            return Question(
                .policy, "\(partner) wants to turn export on in this safe. Allow it?", isPartnersRequest: true)
        case .rekey:
            return Question(.rekey, "\(partner) wants to rekey. \(Rekeying.warning) Go ahead?", isPartnersRequest: true)
        }
    }

    private func banExport() {
        state.withLock { state in
            (state.consent.allowsExport, state.consent.hasGrantedExportOn) = (false, false)
            state.consent.exportBans += 1
        }
    }

    /// Off holds from this moment, even if it cannot be stored.
    private func turnExportOff() throws {
        banExport()
        try storeExportPolicy()
    }

    @discardableResult
    private func setExportOn(if isAgreed: (Consent) -> Bool) throws -> Bool {
        let isChanged = state.withLock { state in
            guard isAgreed(state.consent), !state.consent.allowsExport else { return false }
            (state.consent.allowsExport, state.consent.hasGrantedExportOn) = (true, false)
            return true
        }
        if isChanged { try storeExportPolicy() }
        return isChanged
    }

    /// The value is read inside the update, so of two racing changes the later one is what stays on the disk.
    private func storeExportPolicy() throws {
        try machine.store.update { stored in
            stored.changeSafe(safe.id) { $0.rules.allowsExport = state.withLock { $0.consent.allowsExport } }
        }
    }
}
