import PairSafeBase
import PairSafeStore

/// Each item's listing, in flat arrays: a million small allocations would take most of an opening's time and memory.
struct ListingTable {
    private struct Packed {
        var nameStart: Int = 0
        var size: Int = 0
        var modifiedSeconds: Int64 = 0
        var added: Int64 = 0
        var modifiedNanoseconds: UInt32 = 0
        var nameCount: UInt16 = 0
        /// Nil where there is no listing.
        var adder: Side?

        var name: Range<Int> { nameStart..<(nameStart + Int(nameCount)) }
    }

    private static let usualNameBytes: Int = 64

    private(set) var places: IDPlaces = IDPlaces()
    private(set) var count: Int = 0
    private(set) var totalSize: Int = 0
    private var packed: [Packed] = []
    private var names: [UInt8] = []

    subscript(id: ItemID) -> ItemMetadata? { places.place(of: id).flatMap(listing(at:)) }

    func place(of id: ItemID) -> Int? { places.place(of: id).flatMap { packed[$0].adder == nil ? nil : $0 } }

    func listing(at place: Int) -> ItemMetadata? {
        let entry = packed[place]
        return entry.adder.map {
            ItemMetadata(
                name: Array(names[entry.name]), size: entry.size, modifiedSeconds: entry.modifiedSeconds,
                modifiedNanoseconds: entry.modifiedNanoseconds, added: entry.added, adder: $0)
        }
    }

    func forEachListing(_ take: (ItemID, ItemMetadata) -> Void) {
        for (place, id) in places.ids.enumerated() { if let listing = listing(at: place) { take(id, listing) } }
    }

    /// Memory that is reserved and not used costs nothing.
    mutating func reserve(_ count: Int) {
        places.reserve(count)
        packed.reserveCapacity(count)
        names.reserveCapacity(count * Self.usualNameBytes)
    }

    /// Returns the item's place.
    @discardableResult
    mutating func set(_ id: ItemID, _ listing: ItemMetadata) -> Int {
        let place = places.take(id)
        if place == packed.count { packed.append(Packed()) } else { clear(place) }
        packed[place] = Packed(
            nameStart: names.count, size: listing.size, modifiedSeconds: listing.modifiedSeconds, added: listing.added,
            modifiedNanoseconds: listing.modifiedNanoseconds, nameCount: UInt16(listing.name.count),
            adder: listing.adder)
        names += listing.name
        (count, totalSize) = (count + 1, totalSize + listing.size)
        return place
    }

    mutating func remove(_ id: ItemID) { if let place = places.place(of: id) { clear(place) } }

    private mutating func clear(_ place: Int) {
        let old = exchange(&packed[place], with: Packed())
        guard old.adder != nil else { return }
        for index in old.name { names[index] = 0 }
        (count, totalSize) = (count - 1, totalSize - old.size)
    }
}
