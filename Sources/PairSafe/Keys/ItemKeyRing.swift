import PairSafeCrypto

/// The item keys of a strict safe that this machine has been given during this opening.
struct ItemKeyRing {
    /// Keys live in locked memory, of which there is little. One that was dropped is asked for again.
    private static let mostKept: Int = 16384

    private var kept: [ItemID: ContentKey] = [:]
    /// Keys for new items, the next one last.
    private var unused: [(id: ItemID, epoch: UInt32, key: ContentKey)] = []
    /// IDs that we may yet add under. The partner can compute them, and must not get in first.
    private(set) var reserved: Set<ItemID> = []
    private var nextCounter: Int = 0

    func key(of id: ItemID) -> ContentKey? { kept[id] }

    mutating func keep(_ keys: [(id: ItemID, key: ContentKey)]) {
        if kept.count + keys.count > Self.mostKept { kept = kept.filter { reserved.contains($0.key) } }
        for (id, key) in keys { kept[id] = key }
    }

    mutating func takeCounters(_ count: Int) -> Range<Int> {
        nextCounter += count
        return (nextCounter - count)..<nextCounter
    }

    mutating func reserve(_ ids: [ItemID]) { reserved.formUnion(ids) }
    mutating func release(_ ids: [ItemID]) { reserved.subtract(ids) }

    mutating func stock(_ keys: [(id: ItemID, key: ContentKey)], epoch: UInt32) {
        unused = keys.reversed().map { ($0.id, epoch, $0.key) } + unused
    }

    func unusedCount(in epoch: UInt32) -> Int { unused.first?.epoch == epoch ? unused.count : 0 }

    mutating func takeUnused(in epoch: UInt32) -> ItemID? {
        while let next = unused.popLast() {
            guard next.epoch == epoch else { continue }
            kept[next.id] = next.key
            return next.id
        }
        return nil
    }
}
