/// Finds the places of items by their names, without a look at any other item. A number at the end of a name is left
/// out, so that whoever finds an item finds its namesakes too. Rarely, an item of another name is found as well.
struct NameIndex {
    /// Keyed anew by each run, so that a partner cannot choose names that collide.
    private struct Hashes {
        let folder: Int
        let baseName: Int
        let folderCount: Int
        var path: Int { folder ^ baseName }

        init(of name: [UInt8]) {
            func hash(_ bytes: UnsafeRawBufferPointer.SubSequence) -> Int {
                var hasher = Hasher()
                hasher.combine(bytes: UnsafeRawBufferPointer(rebasing: bytes))
                return hasher.finalize()
            }
            (folder, baseName, folderCount) = ItemName.stem(name).withUnsafeBytes { stem in
                let count = (stem.lastIndex(of: ItemName.separator) ?? -1) + 1
                return (hash(stem[..<count]), hash(stem[count...]), count)
            }
        }
    }

    private var byPath: PlaceChains = PlaceChains()
    private var byBaseName: PlaceChains = PlaceChains()
    private var byFolder: PlaceChains = PlaceChains()
    /// By hash, the folders that have items directly inside. A path ends in a slash, unless it is empty.
    private var folders: [Int: (path: [UInt8], items: Int)] = [:]

    func contains(_ place: Int) -> Bool { byPath.contains(place) }
    func mayHaveNamesakes(_ place: Int) -> Bool { !byPath.isAlone(place) }

    func places(named name: [UInt8]) -> [Int] { Self.places(in: byPath, hash: Hashes(of: name).path) }
    func places(withBaseName name: [UInt8]) -> [Int] { Self.places(in: byBaseName, hash: Hashes(of: name).baseName) }

    func folders(where isWanted: ([UInt8]) -> Bool) -> [[UInt8]] {
        folders.values.compactMap { isWanted($0.path) ? $0.path : nil }
    }

    /// Those directly inside, until `take` returns false.
    func forEachPlace(inFolder path: [UInt8], _ take: (Int) -> Bool) {
        byFolder.forEach(withHash: Hashes(of: path).folder, take)
    }

    mutating func reserve(_ count: Int) {
        byPath.reserve(count)
        byBaseName.reserve(count)
        byFolder.reserve(count)
    }

    mutating func insert(_ place: Int, named name: [UInt8]) { insert([(place, name)]) }

    /// One table after the other, in short loops, so that the waits for memory overlap.
    mutating func insert(_ named: [(place: Int, name: [UInt8])]) {
        let hashed = named.map { place, name in
            let hashes = Hashes(of: name)
            folders[hashes.folder, default: (Array(name.prefix(hashes.folderCount)), 0)].items += 1
            return (place, hashes)
        }
        for (place, hashes) in hashed { byPath.insert(place, hash: hashes.path) }
        for (place, hashes) in hashed { byBaseName.insert(place, hash: hashes.baseName) }
        for (place, hashes) in hashed { byFolder.insert(place, hash: hashes.folder) }
    }

    /// `name` is the one that it was inserted under.
    mutating func remove(_ place: Int, named name: [UInt8]) {
        let folder = Hashes(of: name).folder
        byPath.remove(place)
        byBaseName.remove(place)
        byFolder.remove(place)
        folders[folder]?.items -= 1
        if folders[folder]?.items == 0 { folders[folder] = nil }
    }

    private static func places(in chains: PlaceChains, hash: Int) -> [Int] {
        var places: [Int] = []
        chains.forEach(withHash: hash) {
            places.append($0)
            return true
        }
        return places
    }
}
