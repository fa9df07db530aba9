import PairSafeBase
import PairSafeStore

/// What one import knows: which content each item has, and which content a file had when it was last read.
struct KnownContent {
    /// Where some content is. If it is in several places, the first of these counts.
    enum Place: Comparable { case safe, trash, removed }

    /// What is still to be written to the memory.
    private(set) var news: [ImportFact] = []
    /// This import's items, until they are committed.
    var staged: Set<ItemID> = []

    private let set: ItemSet
    private var contents: [ItemID: ContentMark] = [:]
    private var items: [ContentMark.Brief: [ItemID]] = [:]
    private var files: [FileStamp: ContentMark] = [:]
    /// Items that cannot be read: removed ones, and in a strict safe our person's own.
    private var lookalikes: [FileStamp: [ItemID]] = [:]
    /// By size, the held items whose content only a read can tell.
    private var unread: [Int: Set<ItemID>] = [:]
    private var sizes: Set<Int> = []

    init(in set: ItemSet) throws {
        self.set = set
        try set.importMemory.read { take($0) }
    }

    /// Looks at the items that are here now.
    mutating func survey() {
        set.catalog.look(\.listings).forEachListing { id, listing in
            sizes.insert(listing.size)
            guard contents[id] == nil else { return }
            unread[listing.size, default: []].insert(id)
            guard set.keys.readsAreSeen, listing.adder == set.side, let stamp = listing.stamp else { return }
            lookalikes[stamp, default: []].append(id)
        }
    }

    /// Every file is then read again, whatever its size and time.
    mutating func forgetFiles() { files = [:] }

    func content(ofFile stamp: FileStamp?) -> ContentMark? { stamp.flatMap { files[$0] } }
    func hasAny(ofSize size: Int) -> Bool { sizes.contains(size) }
    func hasUnreadItems(ofSize size: Int) -> Bool { unread[size]?.isEmpty == false }
    func unreadItems(ofSize size: Int) -> [ItemID] { (unread[size] ?? []).sorted() }

    /// The held items that seem to have this content, by no more than a checksum.
    func unconfirmedItems(with content: ContentMark) -> [ItemID] {
        (items[content.brief] ?? []).filter { id in
            contents[id].map { $0.digest == nil } == true && set.look { $0.standing(of: id) } == .held
        }
    }

    /// An item of unknown content that had this name, size and time.
    func lookalike(_ stamp: FileStamp?) -> ItemID? {
        stamp.flatMap { lookalikes[$0] }?.first { contents[$0] == nil && place(of: $0) != nil }
    }

    func place(of content: ContentMark) -> Place? {
        items[content.brief]?.lazy.filter { contents[$0]?.matches(content) == true }.compactMap(place(of:)).min()
    }

    func itemInSafe(with content: ContentMark) -> ItemID? {
        items[content.brief]?.first { contents[$0]?.matches(content) == true && place(of: $0) == .safe }
    }

    mutating func learn(_ fact: ImportFact) {
        if case .file(let stamp, let content) = fact, files[stamp] == content { return }
        take(fact)
        news.append(fact)
    }

    /// Takes what a read of the item found, which is nothing if it is damaged.
    mutating func noteRead(_ id: ItemID, size: Int, content: ContentMark?) {
        unread[size]?.remove(id)
        if let content { learn(.item(id, content)) } else { contents[id] = nil }
    }

    mutating func save() throws {
        try set.importMemory.record(news)
        news = []
    }

    private mutating func take(_ fact: ImportFact) {
        switch fact {
        case .item(let id, let content):
            guard contents[id]?.digest == nil else { return }
            if contents.updateValue(content, forKey: id)?.brief != content.brief {
                items[content.brief, default: []].append(id)
            }
            sizes.insert(content.size)
        case .file(let stamp, let content):
            files[stamp] = content
        case .removed(let id, let stamp):
            lookalikes[stamp, default: []].append(id)
        }
    }

    /// Nil for an item that never came to exist, or of which this machine has no usable copy.
    func place(of id: ItemID) -> Place? {
        if staged.contains(id) { return .safe }
        switch set.look({ $0.standing(of: id) }) {
        case .removed: return .removed
        case .noted, .missing, nil: return nil
        case .held:
            return set.catalog.look { catalog in
                guard catalog.listings[id] != nil else { return nil }
                return catalog.replaced.contains(id) ? .removed : catalog.edits.trashed(id) == nil ? .safe : .trash
            }
        }
    }
}
