import PairSafeCrypto
import PairSafeStore
import PairSafeSystem

/// The names of an open safe's items, in memory only.
final class Catalog: Sendable {
    private struct State {
        var listings: [ItemID: Listing] = [:]
        /// Items whose names are alike but for a number.
        var families: [[UInt8]: [ItemID]] = [:]
        var damaged: Set<ItemID> = []
        var isWiped: Bool = false
        var revision: Int = 0

        mutating func remove(_ id: ItemID) {
            revision += 1
            damaged.remove(id)
            guard let listing = listings.removeValue(forKey: id) else { return }
            let stem = ItemName.stem(listing.name)
            families[stem]?.removeAll { $0 == id }
            if families[stem]?.isEmpty == true { families[stem] = nil }
        }

        /// Two people can add the same name at once. The later then shows with a number, alike on both machines.
        func shown(_ family: [ItemID]) -> [(id: ItemID, name: [UInt8], listing: Listing)] {
            let members = family.compactMap { id in listings[id].map { (id: id, name: $0.name, listing: $0) } }
            guard members.count > 1 else { return members }
            var taken = Set(members.map(\.name))
            var lastNumbers: [[UInt8]: Int] = [:]
            return members.sorted { ($0.listing.added, $0.id) < ($1.listing.added, $1.id) }.map { member in
                var number = lastNumbers[member.name].map { $0 + 1 } ?? 1
                while number > 1 && !taken.insert(ItemName.numbered(member.name, number)).inserted { number += 1 }
                lastNumbers[member.name] = number
                return (member.id, number == 1 ? member.name : ItemName.numbered(member.name, number), member.listing)
            }
        }
    }

    private let side: Role
    private let state: Monitor<State>

    init(side: Role, on scheduler: any Scheduler) {
        self.side = side
        state = Monitor(State(), on: scheduler)
    }

    var revision: Int { state.withLock { $0.revision } }

    var totals: (items: Int, bytes: Int) {
        state.withLock { ($0.listings.count + $0.damaged.count, $0.listings.values.reduce(0) { $0 + $1.size }) }
    }

    /// A nil listing is one that could not be read.
    func insert(_ id: ItemID, _ listing: Listing?) {
        state.withLock { state in
            guard !state.isWiped else { return }
            state.remove(id)
            guard var listing else {
                state.damaged.insert(id)
                return
            }
            listing.name = ItemName.tamed(listing.name)
            state.listings[id] = listing
            state.families[ItemName.stem(listing.name), default: []].append(id)
        }
    }

    func reserve(_ count: Int) {
        state.withLock { state in
            state.listings.reserveCapacity(count)
            state.families.reserveCapacity(count)
        }
    }

    func listings(of ids: [ItemID]) -> [(id: ItemID, listing: Listing)] {
        state.withLock { state in ids.compactMap { id in state.listings[id].map { (id, $0) } } }
    }

    func remove(_ ids: [ItemID]) { state.withLock { state in for id in ids { state.remove(id) } } }

    func wipe() { state.withLock { $0 = State(isWiped: true, revision: $0.revision + 1) } }

    func named(_ ids: [ItemID]) -> [Logbook.Named] {
        state.withLock { state in
            ids.compactMap { id in
                (state.damaged.contains(id) ? Self.damagedName(id) : state.listings[id]?.name).map { (id, $0) }
            }
        }
    }

    func names(of ids: [ItemID]) -> [[UInt8]] { named(ids).map(\.name) }

    /// The items that were added under `name`, and the name that one more would get.
    func namesakes(of name: [UInt8]) -> (items: [(id: ItemID, size: Int)], freeName: [UInt8]) {
        let family = state.withLock { $0.shown($0.families[ItemName.stem(name)] ?? []) }
        guard !family.isEmpty else { return ([], name) }
        let taken = Set(family.map(\.name))
        var (freeName, number) = (name, 1)
        while taken.contains(freeName) {
            number += 1
            freeName = ItemName.numbered(name, number)
        }
        let alike = family.filter { $0.name == name || ItemName.unnumbered($0.name[...]) == name[...] }
        return (alike.map { ($0.id, $0.listing.size) }, freeName)
    }

    func items() -> [Item] {
        var items = state.withLock { state in
            var items = state.damaged.map {
                Item(
                    id: $0.hex, name: Self.damagedName($0), size: 0, modified: 0, added: 0, isMine: false,
                    isDamaged: true)
            }
            items.reserveCapacity(items.count + state.listings.count)
            for family in state.families.values {
                for (id, name, listing) in state.shown(family) {
                    items.append(
                        Item(
                            id: id.hex, name: name, size: listing.size, modified: listing.modifiedSeconds,
                            added: listing.added, isMine: listing.adder == side, isDamaged: false))
                }
            }
            return items
        }
        items.sort { $0.name.precedes($1.name) }
        return items
    }

    private static func damagedName(_ id: ItemID) -> [UInt8] { Array("damaged/\(id.hex)".utf8) }
}
