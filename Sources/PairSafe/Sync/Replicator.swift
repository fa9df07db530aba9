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
        case sendingMove
        case receivingMove
    }

    /// How an open safe takes part. A closed one needs none of this.
    struct Hooks {
        /// Makes staged items part of the safe, and returns those that were kept.
        var commit: (([Entry]) throws -> [Entry])?
        var remove: (([ItemID]) throws -> Void)?
        var partnerHolds: ([Entry]) -> Void = { _ in }
        /// Sees items once they are noted, and before they are asked for.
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
    private var comparison: Comparison = Comparison()
    /// Taken when first needed. Whatever changes later is announced as it happens.
    private lazy var inventory: Inventory = Inventory(items.look(\.entries))

    init(items: ItemStore, conversation: Conversation, mode: Mode, meter: ProgressMeter, hooks: Hooks = Hooks()) throws
    {
        self.items = items
        self.mode = mode
        self.hooks = hooks
        connection = conversation.connection
        fetcher = try Fetcher(items: items, connection: connection, meter: meter, keepsDamaged: mode == .receivingMove)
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
        case .lacking(let id):
            try fetcher.receiveLacking(id)
        default:
            throw ProtocolError.outOfTurn
        }
        commitStaged()
    }

    func commitStaged(evenIfFew: Bool = false) {
        let batch = fetcher.takeBatch(evenIfSmall: evenIfFew)
        guard !batch.isEmpty else { return }
        do {
            received += try (hooks.commit ?? items.commit)(batch).count { !$0.id.isRecord }
            fetcher.settle(batch)
        } catch {
            fetcher.settle(batch, failure: error)
        }
    }

    /// For a closed safe or a move: runs until both sides have all that they can get.
    func runToEnd(in conversation: Conversation) throws {
        defer { commitStaged(evenIfFew: true) }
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
        let removals = entries.filter(\.isRemoval).map(\.id)
        if !removals.isEmpty {
            let held = items.look { index in Set(removals).count { !$0.isRecord && index.standing(of: $0) == .held } }
            if let remove = hooks.remove { try remove(removals) } else { try items.remove(removals) }
            removed += held
        }
        let offered = entries.filter { !$0.isRemoval }
        if mode != .closed { try items.note(offered) }
        try hooks.vet(offered)
        let standings = items.look { index in offered.map { index.standing(of: $0.id) } }
        deferred += zip(offered, standings).count { !$0.id.isRecord && $1 == nil }
        fetcher.want(zip(offered, standings).filter { $1 == .noted || $1 == .missing }.map(\.0))
    }
}
