import PairSafeBase
import PairSafeProtocol
import PairSafeStore

/// Evens out one safe's ciphertext over a connection: each side finds what it lacks, and asks for it.
/// It belongs to the thread that reads the connection's messages.
final class Replicator {
    enum Mode {
        /// New items are accepted.
        case open
        /// Only removals, and items that were noted while the safe was open.
        case closed
        /// New drops are accepted, without anyone being asked.
        case inbox
        case sendingMove
        case receivingMove
    }

    /// How an open safe or an inbox takes part. A closed safe needs none of this.
    struct Hooks {
        /// Makes staged items part of the safe, and returns those that were kept.
        var commit: (([SetEntry]) throws -> [SetEntry])?
        /// Starts the same on another thread, if that will do now. `commitStaged` is then called at its end.
        var startCommit: ([SetEntry]) -> Background<[SetEntry]>? = { _ in nil }
        /// Carries out the other side's removals. `isLive` is false for those that a comparison found.
        var remove: ((_ ids: [ItemID], _ isLive: Bool) throws -> Void)?
        /// Sees each announcement before it is acted on.
        var partnerHolds: ([SetEntry]) -> Void = { _ in }
        var partnerLacks: ([SetEntry]) -> Void = { _ in }
        /// Items that the other side has come to lack since this was last called.
        var takeOffered: () -> [SetEntry] = { [] }
        /// Whether to take notice of one of the other side's entries.
        var admits: ((SetEntry) -> Bool)?
        /// Sees removals before they count, and items once they are noted and before they are asked for.
        var vet: ([SetEntry]) throws -> Void = { _ in }
        var noteActivity: @Sendable () -> Void = {}
    }

    var fetcher: Fetcher
    let supplier: Supplier
    private(set) var received: Int = 0
    private(set) var removed: Int = 0
    /// Items that a closed safe may not take, since it has never heard of them.
    private(set) var deferred: Int = 0

    private let items: ItemStore
    private let connection: Connection
    private let mode: Mode
    private let hooks: Hooks
    private var committing: (batch: [SetEntry], work: Background<[SetEntry]>)?
    private(set) var comparison: Comparison = Comparison()
    /// Taken when first needed. Whatever changes later is announced as it happens.
    private lazy var inventory: Inventory = Inventory(items.look(\.entries))

    init(items: ItemStore, conversation: Conversation, mode: Mode, meter: ProgressMeter, hooks: Hooks = Hooks()) {
        self.items = items
        self.mode = mode
        self.hooks = hooks
        connection = conversation.connection
        fetcher = Fetcher(
            items: items, connection: connection, meter: meter, keepsDamaged: mode == .receivingMove,
            isPaced: mode == .open)
        supplier = Supplier(items: items, conversation: conversation, meter: meter, noteActivity: hooks.noteActivity)
        if mode != .sendingMove { connection.send(comparison.start(own: items.look(\.fingerprint))) }
    }

    deinit { supplier.stop() }

    /// True if we have everything of the other side's that we can get, durably.
    var isIdle: Bool { comparison.isFinished && fetcher.pending.isEmpty }

    /// Once `comparison.probesAnswered` has reached the result, all that the other side has announced by now is known.
    func probe() -> Int {
        connection.send(comparison.probe())
        return comparison.probesSent
    }

    func handle(_ message: Message) throws {
        switch message {
        case .compare(let prefix, let theirs):
            let isSame = prefix == .probe || (prefix == .everything && theirs == items.look(\.fingerprint))
            connection.send(.difference(isSame ? .entries([]) : inventory.answer(prefix, theirs: theirs)))
        case .difference(let difference):
            let outcome = try comparison.receive(difference) { inventory }
            outcome.questions.forEach(connection.send)
            hooks.partnerLacks(outcome.lacked)
            try learn(outcome.learned, isLive: false)
        case .entries(let entries) where mode == .open:
            hooks.partnerHolds(entries)
            supplier.expectNoWants(for: entries)
            try learn(entries, isLive: true)
        case .want(let wants):
            try supplier.enqueue(wants, expecting: hooks.takeOffered())

        case .piece(let id, let bytes):
            if !id.isRecord { hooks.noteActivity() }
            try fetcher.receive(bytes, of: id)
        case .early(let entry, let offset, let bytes) where mode == .open:
            hooks.noteActivity()
            try hooks.vet([entry])
            fetcher.receiveEarly(bytes, at: offset, of: entry)
        case .lacking(let id):
            try fetcher.receiveLacking(id)
        default:
            throw ProtocolError.outOfTurn
        }
        commitStaged()
    }

    func commitStaged() {
        guard committing?.work.isDone != false else { return }
        finishCommit()
        let batch = fetcher.takeBatch()
        guard !batch.isEmpty else { return }
        committing = hooks.startCommit(batch).map { (batch, $0) }
        if committing == nil { settle(batch) { try (hooks.commit ?? items.commit)(batch) } }
    }

    /// Waits for a commit that runs on another thread.
    func finishCommit() {
        if let (batch, work) = committing.take() { settle(batch, work.wait) }
    }

    /// Keeps what has arrived whole, now that no more will come.
    func windUp() {
        finishCommit()
        fetcher.discardEarly()
        let batch = fetcher.takeBatch(evenIfSmall: true)
        if !batch.isEmpty { settle(batch) { try (hooks.commit ?? items.commit)(batch) } }
    }

    private func settle(_ batch: [SetEntry], _ commit: () throws -> [SetEntry]) {
        do {
            received += try commit().count { !$0.id.isRecord }
            fetcher.settle(batch)
        } catch {
            fetcher.settle(batch, failure: error)
        }
    }

    /// For a closed safe or a move: runs until both sides have all that they can get.
    func runToEnd(in conversation: Conversation) throws {
        defer { windUp() }
        var (hasSaidFinished, hasHeardFinished) = (false, false)
        while true {
            if isIdle && !hasSaidFinished {
                connection.send(.finished)
                hasSaidFinished = true
            }
            if hasSaidFinished && hasHeardFinished { return }
            let message = try conversation.receive()
            if message == .finished && !hasHeardFinished { hasHeardFinished = true } else { try handle(message) }
        }
    }

    private func learn(_ entries: [SetEntry], isLive: Bool) throws {
        let entries = hooks.admits.map { entries.filter($0) } ?? entries
        try carryOut(entries.filter(\.isRemoval), isLive: isLive)
        let offered = entries.filter { !$0.isRemoval && !$0.isOversizeRecord }
        if mode != .closed { try items.note(offered, from: source) }
        try hooks.vet(offered)
        let editions = Set(offered.lazy.map(\.id).filter { $0.record?.kind == .edition }.map(\.high))
        let wanted = items.look { index in
            deferred += offered.count { !$0.id.isRecord && index.standing(of: $0.id) == nil }
            return offered.filter { isWanted($0.id, in: index) }
        }
        if wanted.contains(where: { !$0.id.isRecord }) { connection.changes.post(.transit) }
        fetcher.want(wanted) { (isLive && entries.count == 1) || editions.contains($0.id.high) }
    }

    private var source: Capacity.Source { mode == .receivingMove ? .ownCopy : .partner }

    private func isWanted(_ id: ItemID, in index: ItemIndex) -> Bool {
        let standing = index.standing(of: id)
        guard mode == .closed, id.isRecord, standing == .noted else {
            return standing == .noted || standing == .missing
        }
        // A closed safe can neither authenticate a record nor tell anyone what it changes.
        return id.isDerivedRecord && index.heldRecord(inPlaceOf: id) == nil
    }

    private func carryOut(_ removals: [SetEntry], isLive: Bool) throws {
        let ids = items.look { index in
            // Nobody is there to see a name or an album go.
            index.withTwins(
                removals.map(\.id).filter { mode != .closed || !$0.isRecord || index.standing(of: $0) != .held })
        }
        guard !ids.isEmpty else { return }
        try hooks.vet(removals)
        try items.checkCount(removing: ids, from: source)
        removed += items.look { index in Set(ids).count { !$0.isRecord && index.standing(of: $0) == .held } }
        try items.rescueWatched(among: ids)
        if let remove = hooks.remove { return try remove(ids, isLive) }
        if mode == .closed {
            try WithheldItems(of: items).keep(ids)
            try ClosedRemovals(of: items).remove(ids, byPartner: true)
        } else {
            try items.remove(ids)
        }
    }
}

extension Replicator {
    /// Such as "received 2 items", for each way that something went.
    func carried(_ noun: String) -> [String] {
        [(received, "received"), (supplier.sent, "sent")].filter { $0.0 > 0 }.map { "\($1) \(counted($0, noun))" }
    }
}
