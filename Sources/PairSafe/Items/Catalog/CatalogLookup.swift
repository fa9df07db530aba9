import PairSafeBase

/// Finds the places of the items that an `ItemQuery` asks for.
struct CatalogLookup {
    let catalog: CatalogState

    func places(for query: ItemQuery) -> [Int] {
        switch query {
        case .path(let path): catalog.names.places(named: path)
        case .baseName(let name): catalog.names.places(withBaseName: name)
        case .startOfID(let digits): places(withStartOfID: digits)
        case .folders(let isWanted, let isWhole):
            catalog.names.folders(where: isWanted).flatMap { places(inFolder: $0, isWhole: isWhole) }
        case .filed: catalog.edits.filedItems.compactMap(catalog.listings.place)
        }
    }

    private func places(inFolder path: [UInt8], isWhole: Bool) -> [Int] {
        var places: [Int] = []
        catalog.names.forEachPlace(inFolder: path) { place in
            places.append(place)
            return isWhole || catalog.name(of: catalog.listings.places.ids[place])?.starts(with: path) != true
        }
        return places
    }

    private func places(withStartOfID digits: String) -> [Int] {
        let (all, rest) = (catalog.listings.places, max(32 - digits.utf8.count, 0))
        guard let first = ItemID(hex: digits + String(repeating: "0", count: rest)),
            let last = ItemID(hex: digits + String(repeating: "f", count: rest))
        else { return [] }
        if first.high == last.high { return all.places(startingWith: first.high) }
        return all.ids.indices.filter { (first.high...last.high).contains(all.ids[$0].high) }
    }
}
