import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore

/// The inbox during one opening.
struct OpenInbox {
    var store: Inbox?
    /// Both sides' drops, each with our share of its key.
    var waiting: [ItemID: (drop: WaitingDrop, share: DropShare?)] = [:]
    var hasAgreed: Bool = false
    /// Set once the partner's person has agreed.
    var partnersShares: [ItemID: DropShare]?
    var question: Cancellation?
    var isTakingIn: Bool = false
    /// Rises when the partner says no, or either machine gives up on a drop.
    var setbacks: Int = 0
    var isStalled: Bool = false

    /// Set for this side's own drops; see `DropSeal.receipt`.
    var receipts: [ItemID: ItemID] = [:]

    /// One of our own that is damaged or did not arrive is not waiting, but may yet be mended.
    func isEmpty(for side: Side) -> Bool { waiting.isEmpty && store?.ids(droppedBy: side).isEmpty != false }

    /// What was waiting is still known after the lock, so that a call does not take the inbox for emptied.
    mutating func wipe() {
        waiting = waiting.mapValues { ($0.drop, nil) }
        partnersShares = partnersShares.map { _ in [:] }
    }
}

/// Both are asked. A yes hands over our shares of the partner's drops, and each machine takes in its own.
extension SafeSession {
    package func drops() throws -> [Drop] {
        let waiting = state.withLock { $0.inbox.waiting.values.map(\.drop) }
        try keys.checkOpen()
        return waiting.map { Drop(id: $0.seal.id.hex, size: $0.size, dropped: $0.date, isMine: isMine($0.seal.id)) }
            .sorted { ($0.dropped, $0.id) < ($1.dropped, $1.id) }
    }

    package func acceptDrops(cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            guard let before = state.withLock({ $0.inbox.waiting.isEmpty ? nil : $0.inbox.setbacks }) else { return }
            agreeToDrops(askingAgain: true)
            if state.withLock({ $0.inbox.partnersShares == nil }) {
                person.notice("asked", "Waiting for \(partner) to agree...")
            }
            let isAgreed = try hear(until: call.deadline, during: call) { state -> Bool? in
                let isYes = state.inbox.partnersShares != nil || state.inbox.waiting.isEmpty
                return isYes || state.inbox.setbacks > before ? isYes : nil
            }
            guard isAgreed == true else {
                let why = isAgreed == nil ? "did not answer in time" : "said no"
                throw PairSafeError(
                    .refused, isAgreed == nil ? "no-answer" : "declined",
                    "\(partner) \(why). The drops stay in the inbox.")
            }
            let left = try hear(during: call) { state -> Int? in
                let inbox = state.inbox
                guard !inbox.isTakingIn else { return nil }
                return inbox.waiting.isEmpty || inbox.setbacks > before ? inbox.waiting.count : nil
            }
            guard let left, left > 0 else { return }
            throw PairSafeError(
                .failed, "not-accepted",
                "\(counted(left, "drop")) could not be taken in; the dropper's screen says why. The rest are items now."
            )
        }
    }

    package func discard(_ drops: [Drop], cancellation: Cancellation) throws {
        try perform(cancellation) { call in
            let ids = drops.compactMap { ItemID(hex: $0.id) }
            guard ids.allSatisfy(isMine) else {
                throw PairSafeError(
                    .refused, "not-yours", "Only \(partner) can discard what they dropped. Nothing was discarded.")
            }
            let open = state.withLock { $0.inbox }
            for id in ids {
                guard let receipt = open.receipts[id] else { continue }
                try open.store?.drops.remove([id, receipt])
                announceGone(id, receipt: receipt)
            }
        }
    }

    func askAboutDrops() {
        let withdrawal = Cancellation()
        let waiting = state.withLock { state -> [WaitingDrop] in
            guard !state.inbox.waiting.isEmpty, !state.inbox.hasAgreed, state.inbox.question == nil else { return [] }
            state.inbox.question = withdrawal
            return state.inbox.waiting.values.map(\.drop)
        }
        guard !waiting.isEmpty else { return }
        let own = waiting.count { isMine($0.seal.id) }
        let whose = [(own, "you"), (waiting.count - own, partner)].filter { $0.0 > 0 }.map {
            "\(counted($0, "file")) from \($1)"
        }
        let size = byteCount(waiting.reduce(0) { $0 + $1.size })
        let text = "The inbox holds \(whose.joined(separator: " and ")) (\(size)). Accept into the safe?"
        scheduler.spawn("inbox") { [self] in
            let answer = askForPartner(Question(.inbox, text, isPartnersRequest: true), unless: withdrawal)
            let hasAgreed = state.withLock { state in
                state.inbox.question = nil
                return state.inbox.hasAgreed
            }
            guard !hasAgreed else { return }
            if answer == .yes { agreeToDrops(askingAgain: false) } else { connection.send(.dropsLeft) }
        }
    }

    /// Once both have agreed, the drops are part of what a `sync` waits for.
    func awaitAcceptedDrops(during call: CallContext) throws {
        _ = try hear(during: call) { state -> Void? in
            let inbox = state.inbox
            let isDue = inbox.hasAgreed && inbox.partnersShares != nil && !inbox.waiting.isEmpty && !inbox.isStalled
            return isDue || inbox.isTakingIn ? nil : ()
        }
    }

    func handleInbox(_ message: Message) throws {
        switch message {
        case .dropShares(let offered, let asksAgain):
            let shares = offered.compactMap { offer in offer.unwrap(in: conversation.session).map { (offer.id, $0) } }
            state.update { state in
                guard state.lockReason == nil else { return }
                state.inbox.partnersShares = Dictionary(shares) { first, _ in first }
                state.inbox.isStalled = false
            }
            if asksAgain { askAboutDrops() }
            takeInDropsIfAgreed()
        case .dropGone(let id, let receipt):
            guard !isMine(id), !isMine(receipt) else { throw ProtocolError.outOfTurn }
            try state.withLock { $0.inbox.waiting[id] == nil ? nil : $0.inbox.store }?.drops.remove([id, receipt])
            forget(id)
        case .dropsLeft:
            let wasAwaited = state.update { state in
                state.inbox.setbacks += 1
                defer { state.inbox.isStalled = true }
                return state.inbox.partnersShares == nil && !state.inbox.isStalled && !state.inbox.waiting.isEmpty
            }
            if wasAwaited { person.notice("inbox", "\(partner) left the drops in the inbox.") }
        default:
            throw ProtocolError.outOfTurn
        }
    }

    func isMine(_ drop: ItemID) -> Bool { DropSeal.dropper(of: drop) == safe.side }

    func announceGone(_ id: ItemID, receipt: ItemID) {
        connection.send(.dropGone(id, receipt: receipt))
        forget(id)
    }

    private func forget(_ id: ItemID) {
        let isMoot = state.update { state in
            state.inbox.waiting[id] = nil
            return state.inbox.waiting.isEmpty && state.inbox.question != nil
        }
        if isMoot { withdrawQuestions() }
    }

    private func agreeToDrops(askingAgain: Bool) {
        let (waiting, question) = state.update { state in
            (state.inbox.hasAgreed, state.inbox.isStalled) = (true, state.inbox.isStalled && !askingAgain)
            return (state.inbox.waiting, state.inbox.question)
        }
        question?.cancel()
        let theirs = waiting.filter { !isMine($0.key) }.sorted { $0.key < $1.key }
        let shares = theirs.compactMap { id, waiting in
            waiting.share.map { OfferedShare($0, of: id, in: conversation.session) }
        }
        connection.send(.dropShares(shares, asksAgain: askingAgain))
        takeInDropsIfAgreed()
    }
}
