import PairSafeBase

/// The ledger's row for each item and each removal, in flat arrays.
package struct RowTable: Sendable {
    package typealias Row = ItemIndex.Row

    private var places: IDPlaces = IDPlaces()
    /// Nil where the row has been forgotten.
    private var standings: [ItemIndex.Standing?] = []
    private var sizesAndDates: [(size: Int, date: Int64)] = []
    private var counts: [Int] = ItemIndex.Standing.allCases.map { _ in 0 }

    package var count: Int { counts.reduce(0, +) }
    package var isEmpty: Bool { count == 0 }

    package func count(_ standing: ItemIndex.Standing) -> Int { counts[Int(standing.rawValue)] }

    package subscript(id: ItemID) -> Row? { places.place(of: id).flatMap(row(at:)) }

    package func standing(of id: ItemID) -> ItemIndex.Standing? { places.place(of: id).flatMap { standings[$0] } }

    /// Faster than asking for each.
    package func standings(of ids: [ItemID]) -> [ItemIndex.Standing?] {
        places.places(of: ids).map { $0.flatMap { standings[$0] } }
    }

    package func rows(_ standing: ItemIndex.Standing) -> [(id: ItemID, row: Row)] {
        var rows: [(id: ItemID, row: Row)] = []
        if count(standing) > 0 { forEach { if $1.standing == standing { rows.append(($0, $1)) } } }
        return rows
    }

    /// In no order.
    package func ids(_ standing: ItemIndex.Standing, where isWanted: (ItemID) -> Bool = { _ in true }) -> [ItemID] {
        guard count(standing) > 0 else { return [] }
        return zip(places.ids, standings).compactMap { $1 == standing && isWanted($0) ? $0 : nil }
    }

    /// Removals and removed records included.
    func ids(startingWith high: UInt64) -> [ItemID] {
        places.places(startingWith: high).compactMap { standings[$0] == nil ? nil : places.ids[$0] }
    }

    func forEach(_ take: (ItemID, Row) -> Void) {
        for (place, id) in places.ids.enumerated() { if let row = row(at: place) { take(id, row) } }
    }

    mutating func reserve(_ count: Int) {
        places.reserve(count)
        standings.reserveCapacity(count)
        sizesAndDates.reserveCapacity(count)
    }

    /// Nil forgets the row. Returns the one that was there.
    mutating func set(_ id: ItemID, _ row: Row?) -> Row? {
        let place = places.take(id)
        if place == standings.count {
            standings.append(nil)
            sizesAndDates.append((0, 0))
        }
        let old = self.row(at: place)
        if let old { counts[Int(old.standing.rawValue)] -= 1 }
        standings[place] = row?.standing
        if let row {
            counts[Int(row.standing.rawValue)] += 1
            sizesAndDates[place] = (row.size, row.date)
        }
        return old
    }

    private func row(at place: Int) -> Row? {
        standings[place].map { Row(size: sizesAndDates[place].size, date: sizesAndDates[place].date, standing: $0) }
    }
}
