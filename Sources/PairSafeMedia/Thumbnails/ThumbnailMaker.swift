import PairSafe
import PairSafeSystem

/// Makes the thumbnails that are missing, for as long as the safe is open, and keeps out of the way of other work.
package struct ThumbnailMaker {
    /// The set must have been still for this long, so that adding and receiving have the machine to themselves.
    private static let calm: Duration = .seconds(1)

    private let safe: OpenSafe
    private let thumbnails: Thumbnails
    private let scheduler: SystemScheduler = SystemScheduler()
    /// Items that need no more work at this opening, failures included.
    private var settled: Set<String> = []

    package static func start(for safe: OpenSafe) {
        // There a thumbnail is a read, and only the person decides what is read.
        guard !safe.isStrict else { return }
        let decoder = ConfinedDecoder(priority: .low)
        safe.whenLocked(decoder.cancel)
        SystemScheduler().spawn("thumbnails") {
            var maker = ThumbnailMaker(safe: safe, thumbnails: Thumbnails(of: safe, decoder: decoder))
            maker.run()
        }
    }

    private init(safe: OpenSafe, thumbnails: Thumbnails) {
        self.safe = safe
        self.thumbnails = thumbnails
    }

    private mutating func run() {
        var handledRevision: Int?
        while safe.lockReason == nil {
            let revision = safe.revision
            scheduler.sleep(for: Self.calm)
            guard revision != handledRevision, revision == safe.revision, let items = try? safe.items() else {
                continue
            }
            handledRevision = revision
            for item in items where !settled.contains(item.id) {
                guard safe.revision == revision, safe.lockReason == nil else { break }
                settle(item)
            }
        }
    }

    private mutating func settle(_ item: Item) {
        let start = scheduler.now
        if !thumbnails.exists(for: item) { _ = try? thumbnails.make(for: item) }
        settled.insert(item.id)
        // Niceness counts for little where each session has a share of its own, so half the time is left free.
        scheduler.sleep(for: min(scheduler.now - start, Self.calm))
    }
}
