/// Numbers IDs from 0 as they come, so that what is known of a million items can lie in flat arrays. A place is never
/// given back. It takes a third of the memory of a dictionary, and finds the IDs that start alike without a search.
package struct IDPlaces: Sendable {
    /// A partner chooses IDs, and must not be able to aim them at one slot.
    private static let scatter: (UInt64, UInt64) = (.random(in: 0 ... .max) | 1, .random(in: 0 ... .max) | 1)

    /// By place.
    package private(set) var ids: [ItemID] = []
    /// Open addressing by an ID's first half. A slot holds a place plus one, or zero.
    private var slots: [UInt32] = [0, 0]
    /// By both halves, the places of IDs whose first half an earlier one has.
    private var latecomers: [UInt64: [UInt64: Int]] = [:]
    private let factors: (UInt64, UInt64) = scatter

    package init() {}

    package mutating func reserve(_ count: Int) {
        ids.reserveCapacity(count)
        makeSlots(for: count)
    }

    package func place(of id: ItemID) -> Int? {
        guard let first = place(inSlot: slot(for: id.high)) else { return nil }
        return ids[first].low == id.low ? first : latecomers[id.high]?[id.low]
    }

    /// Like `place(of:)` for each, and several times as fast in a large table: a search mostly waits for memory, and
    /// here those waits overlap. Whatever is next done with these IDs finds them in the processor's cache.
    package func places(of wanted: [ItemID]) -> [Int?] {
        guard !ids.isEmpty else { return wanted.map { _ in nil } }
        let guesses = wanted.map { Int(max(slots[firstSlot(for: $0.high)], 1)) - 1 }
        let found = guesses.map { ids[$0] }
        return wanted.indices.map { found[$0] == wanted[$0] ? guesses[$0] : place(of: wanted[$0]) }
    }

    package func places(startingWith high: UInt64) -> [Int] {
        guard let first = place(inSlot: slot(for: high)) else { return [] }
        return [first] + (latecomers[high]?.values.sorted() ?? [])
    }

    /// The ID's place, which for a new one is the next.
    package mutating func take(_ id: ItemID) -> Int {
        makeSlots(for: ids.count + 1)
        let slot = slot(for: id.high)
        if let first = place(inSlot: slot) {
            if ids[first].low == id.low { return first }
            if let known = latecomers[id.high]?[id.low] { return known }
            latecomers[id.high, default: [:]][id.low] = ids.count
        } else {
            slots[slot] = UInt32(ids.count + 1)
        }
        ids.append(id)
        return ids.count - 1
    }

    private func place(inSlot slot: Int) -> Int? { slots[slot] == 0 ? nil : Int(slots[slot]) - 1 }

    /// The slot that has this first half, or the empty one where it belongs.
    private func slot(for high: UInt64) -> Int {
        var slot = firstSlot(for: high)
        while let place = place(inSlot: slot), ids[place].high != high { slot = (slot + 1) & (slots.count - 1) }
        return slot
    }

    private func firstSlot(for high: UInt64) -> Int {
        let mixed = high &* factors.0
        return Int(((mixed ^ mixed >> 32) &* factors.1) >> 32) & (slots.count - 1)
    }

    private mutating func makeSlots(for count: Int) {
        guard count * 2 > slots.count else { return }
        slots = [UInt32](repeating: 0, count: 1 << (Int.bitWidth - (count * 2 - 1).leadingZeroBitCount))
        for (place, id) in ids.enumerated() {
            if case let slot = slot(for: id.high), slots[slot] == 0 { slots[slot] = UInt32(place + 1) }
        }
    }
}
