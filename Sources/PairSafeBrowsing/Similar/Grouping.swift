import PairSafe
import PairSafeMedia

/// What `similar` found.
package struct SimilarResults: Sendable {
    package struct Member: Sendable {
        package let item: Item
        /// Nil unless it is a picture.
        package let pixels: Extent?
        /// True if it has the very bytes of its group's best.
        package let isExact: Bool
    }

    /// The best of each comes first.
    package var groups: [[Member]] = []
    /// Pictures that could not be decoded, and so were only compared byte for byte.
    package var undecoded: [(item: Item, reason: PairSafeError)] = []
    package var missingPrograms: Set<String> = []
}

struct Specimen {
    let item: Item
    let looks: Looks
}

/// One run of `similar`. Calls block.
struct Grouping {
    /// How many of its closest likenesses a picture is decoded beside.
    private static let mostCloseLooks: Int = 3

    let safe: OpenSafe
    let reading: BulkRead
    let decoder: ConfinedDecoder

    func results(for items: [Item]) throws -> SimilarResults {
        let items = items.filter { !$0.isDamaged }.sorted(by: Self.isOlder)
        let pictures = LooksRecords(of: safe, decoder: decoder)
        var (results, looks) = (SimilarResults(), [String: Looks]())
        defer { pictures.flush() }
        try reading.read(items) { item in
            do {
                looks[item.id] = try pictures.looks(of: item)
            } catch let error as PairSafeError {
                results.undecoded.append((item, error))
                if error.isLackOfThisMachine { results.missingPrograms.insert(error.message) }
            }
        }

        // The oldest of each set of exact copies stands for them all.
        let sets = try reading.copies(among: items).map { $0.sorted(by: Self.isOlder) }
        let twins = Dictionary(uniqueKeysWithValues: sets.map { ($0[0].id, $0) })
        let spare = Set(sets.flatMap { $0.dropFirst().map(\.id) })
        let distinct = items.filter { !spare.contains($0.id) }
        let specimens = distinct.compactMap { item in looks[item.id].map { Specimen(item: item, looks: $0) } }
        let copies = try nearCopies(among: specimens.filter { !$0.looks.isFlat }, in: pictures)
        let lesser = Set(copies.values.joined().map(\.id))

        let judge = try BestCopy(in: safe, pictures: pictures, decoder: decoder)
        var closeLook = CloseLook(at: pictures)
        for sharpest in distinct.filter({ !lesser.contains($0.id) }) {
            let sets = ([sharpest] + (copies[sharpest.id] ?? [])).map { twins[$0.id] ?? [$0] }
            guard sets.joined().count > 1 else { continue }
            try reading.check()
            let standIns = Dictionary(uniqueKeysWithValues: sets.flatMap { set in set.map { ($0.id, set[0]) } })
            func specimen(_ item: Item) -> Specimen? {
                standIns[item.id].flatMap { item in looks[item.id].map { Specimen(item: item, looks: $0) } }
            }
            let groups = judge.groups(in: sets) {
                specimen($0)?.looks.fullSize.area ?? 0
            } isSame: { one, other in
                guard let one = specimen(one), let other = specimen(other) else { return false }
                return (try? closeLook.isSame(one, as: other)) == true
            }
            results.groups += groups.map { group in
                group.map {
                    .init(
                        item: $0, pixels: specimen($0)?.looks.fullSize,
                        isExact: standIns[$0.id] == standIns[group[0].id])
                }
            }
        }
        results.groups.sort { $0[0].item.name.precedes($1[0].item.name) }
        return results
    }

    /// By the ID of the sharpest. Each copy is compared with that itself, so likeness cannot creep along a chain.
    private func nearCopies(among specimens: [Specimen], in pictures: LooksRecords) throws -> [String: [Item]] {
        let ranked = specimens.sorted { one, other in
            let merits = [one, other].map { ($0.looks.fullSize.area, $0.item.size) }
            return merits[0] == merits[1] ? Self.isOlder(one.item, other.item) : merits[0] > merits[1]
        }
        var (index, closeLook) = (HashIndex(), CloseLook(at: pictures))
        var (originals, copies): ([Specimen], [String: [Item]]) = ([], [:])
        var rest = ranked[...]
        try reading.read(ranked.map(\.item)) { _ in
            let specimen = rest.removeFirst()
            let hash = specimen.looks.hash
            let likenesses = index.numbers(near: hash).compactMap { number in
                originals[number].looks.distance(to: specimen.looks).map { (distance: $0, number: number) }
            }
            let original = likenesses.sorted(by: <).prefix(Self.mostCloseLooks).map { originals[$0.number] }
                .first { (try? closeLook.isCopy(specimen, of: $0)) == true }
            if let original { return copies[original.item.id, default: []].append(specimen.item) }
            index.append(hash)
            originals.append(specimen)
        }
        try reading.check()
        return copies
    }

    /// Both machines must keep the same one, or each would throw the other's away.
    private static func isOlder(_ one: Item, _ other: Item) -> Bool {
        (one.added, one.name.count, one.id) < (other.added, other.name.count, other.id)
    }
}
