import PairSafeBase
import PairSafeStore

/// The items that an import has encrypted, and not yet made part of the safe.
struct ImportBatch {
    /// A slow device must not lose minutes of work to one lock.
    private static let limit: (items: Int, bytes: Int, time: Duration) = (1024, 128 << 20, .seconds(5))

    private(set) var staged: [ItemSet.Staged] = []
    private(set) var bytes: Int = 0
    var notes: PendingNotes = PendingNotes()
    private var stems: Set<[UInt8]> = []
    private let started: Duration

    init(at now: Duration) { started = now }

    func isDue(at now: Duration) -> Bool {
        staged.count >= Self.limit.items || bytes >= Self.limit.bytes || now - started >= Self.limit.time
    }

    func hasNamesake(of name: [UInt8]) -> Bool { stems.contains(ItemName.stem(name)) }

    mutating func add(_ item: ItemSet.Staged) {
        staged.append(item)
        stems.insert(ItemName.stem(item.listing.name))
        bytes += item.listing.size
    }

    /// The records and the memory come first, so that no interruption leaves an item without them.
    func commit(to set: ItemSet, known: inout KnownContent) throws {
        defer { known.staged = [] }
        do {
            try notes.write(to: set, known: &known)
            try known.save()
        } catch {
            for (entry, _) in staged { set.files.discardStaged(entry.id) }
            throw error
        }
        if !staged.isEmpty { try set.commitAdded(staged) }
    }
}
