/// Finds places by a hash, which any number of them may share. Adding and removing one take the same time however many do.
struct PlaceChains {
    private struct Link {
        var hash: UInt32 = 0
        var previous: Int32 = unlinked
        var next: Int32 = end
    }

    private static let end: Int32 = -1
    private static let unlinked: Int32 = -2

    private var heads: [Int32] = [end]
    /// By place.
    private var links: [Link] = []

    func contains(_ place: Int) -> Bool { place < links.count && links[place].previous != Self.unlinked }

    /// Until `take` returns false. A place of another hash may be among them.
    func forEach(withHash hash: Int, _ take: (Int) -> Bool) {
        let hash = UInt32(truncatingIfNeeded: hash)
        var place = Int(heads[bucket(of: hash)])
        while place >= 0, links[place].hash != hash || take(place) { place = Int(links[place].next) }
    }

    /// True if no other place has this one's hash.
    func isAlone(_ place: Int) -> Bool {
        var isAlone = true
        forEach(withHash: Int(links[place].hash)) {
            isAlone = $0 == place
            return isAlone
        }
        return isAlone
    }

    mutating func reserve(_ count: Int) {
        links.reserveCapacity(count)
        makeBuckets(for: count)
    }

    mutating func insert(_ place: Int, hash: Int) {
        makeBuckets(for: place + 1)
        while links.count <= place { links.append(Link()) }
        link(place, hash: UInt32(truncatingIfNeeded: hash))
    }

    mutating func remove(_ place: Int) {
        let link = exchange(&links[place], with: Link())
        if link.next >= 0 { links[Int(link.next)].previous = link.previous }
        if link.previous >= 0 {
            links[Int(link.previous)].next = link.next
        } else {
            heads[bucket(of: link.hash)] = link.next
        }
    }

    private func bucket(of hash: UInt32) -> Int { Int(hash) & (heads.count - 1) }

    private mutating func link(_ place: Int, hash: UInt32) {
        let next = exchange(&heads[bucket(of: hash)], with: Int32(place))
        links[place] = Link(hash: hash, previous: Self.end, next: next)
        if next >= 0 { links[Int(next)].previous = Int32(place) }
    }

    private mutating func makeBuckets(for count: Int) {
        guard count > heads.count else { return }
        heads = [Int32](repeating: Self.end, count: 1 << (Int.bitWidth - (count - 1).leadingZeroBitCount))
        for place in links.indices where contains(place) { link(place, hash: links[place].hash) }
    }
}
