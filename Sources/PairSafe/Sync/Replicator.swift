import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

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
        var commit: (([Entry]) throws -> [Entry])?
        /// Starts the same on another thread, if that will do now. `commitStaged` is then called at its end.
        var startCommit: ([Entry]) -> Background<[Entry]>? = { _ in nil }
        var remove: (([ItemID]) throws -> Void)?
        var partnerHolds: ([Entry]) -> Void = { _ in }
        /// Whether to take notice of one of the other side's entries.
        var admits: ((Entry) -> Bool)?
        /// Sees removals before they count, and items once they are noted and before they are asked for.
        var vet: ([Entry]) throws -> Void = { _ in }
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
    private var committing: (batch: [Entry], work: Background<[Entry]>)?
    private var comparison: Comparison = Comparison()
    /// Taken when first needed. Whatever changes later is announced as it happens.
    private lazy var inventory: Inventory = Inventory(items.look(\.entries))

    init(items: ItemStore, conversation: Conversation, mode: Mode, meter: ProgressMeter, hooks: Hooks = Hooks()) {
        self.items = items
        self.mode = mode
        self.hooks = hooks
        connection = conversation.connection
        fetcher = Fetcher(items: items, connection: connection, meter: meter, keepsDamaged: mode == .receivingMove)
        supplier = Supplier(items: items, conversation: conversation, meter: meter, noteActivity: hooks.noteActivity)
        if mode != .sendingMove { connection.send(comparison.start(own: items.look(\.fingerprint))) }
    }

    deinit { supplier.stop() }

    /// True if we have everything of the other side's that we can get, durably.
    var isIdle: Bool { comparison.isFinished && fetcher.pending.isEmpty }

    func handle(_ message: Message) throws {
        switch message {
        case .compare(let prefix, let theirs):
            let isSame = prefix == .everything && theirs == items.look(\.fingerprint)
            connection.send(.difference(isSame ? .entries([]) : inventory.answer(prefix, theirs: theirs)))
        case .difference(let difference):
            let (learned, questions) = try comparison.receive(difference) { inventory }
            questions.forEach(connection.send)
            try learn(learned)
        case .entries(let entries) where mode == .open:
            hooks.partnerHolds(entries)
            try learn(entries)
        case .want(let wants):
            try supplier.enqueue(wants)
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

    private func settle(_ batch: [Entry], _ commit: () throws -> [Entry]) {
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

    private func learn(_ entries: [Entry]) throws {
        let entries = hooks.admits.map { entries.filter($0) } ?? entries
        let source: Capacity.Source = mode == .receivingMove ? .ownCopy : .partner
        let removals = items.look { $0.withTwins(entries.filter(\.isRemoval).map(\.id)) }
        if !removals.isEmpty {
            try hooks.vet(entries.filter(\.isRemoval))
            try items.checkCount(removing: removals, from: source)
            let held = items.look { index in Set(removals).count { !$0.isRecord && index.standing(of: $0) == .held } }
            try items.rescueWatched(among: removals)
            if let remove = hooks.remove { try remove(removals) } else { try items.remove(removals) }
            removed += held
        }
        let offered = entries.filter { !$0.isRemoval && !$0.isOversizeRecord }
        if mode != .closed { try items.note(offered, from: source) }
        try hooks.vet(offered)
        let standings = items.look { index in offered.map { index.standing(of: $0.id) } }
        deferred += zip(offered, standings).count { !$0.id.isRecord && $1 == nil }
        fetcher.want(zip(offered, standings).filter { $1 == .noted || $1 == .missing }.map(\.0))
    }
}
