import PairSafe
import PairSafeMedia
import PairSafeSandbox

/// What a copy of a picture has beside its pixels.
struct Merits: OptionSet {
    static let date: Merits = Merits(rawValue: 1)
    static let place: Merits = Merits(rawValue: 2)
    static let motion: Merits = Merits(rawValue: 4)
    static let rawFile: Merits = Merits(rawValue: 8)

    let rawValue: UInt8
}

/// Chooses which of some copies to keep. Nothing makes up for fewer pixels, so then both stay. Calls block.
struct BestCopy {
    private struct Copy {
        let item: Item
        let merits: Merits
        /// Set if what is inside it could not be read. Only the same bytes can then take its place.
        let unreadSet: String?
    }
    private let safe: OpenSafe
    private let pictures: LooksRecords
    private let facts: FactsReader
    private let followers: [String: [Item]]

    init(in safe: OpenSafe, pictures: LooksRecords, decoder: ConfinedDecoder) throws {
        (self.safe, self.pictures, facts) = (safe, pictures, FactsReader(of: safe, decoder: decoder))
        followers = Dictionary(uniqueKeysWithValues: Companions.candidates(among: try safe.items()).map { ($0.id, $1) })
    }

    /// `sets` are of items with the same bytes, and the sharpest set is first. Each group is its best item, and then those
    /// that have nothing which it lacks. `isSame` says whether two pictures differ in no more than rounding.
    func groups(in sets: [[Item]], pixels: (Item) -> Int, isSame: (Item, Item) -> Bool) -> [[Item]] {
        var copies = sets.flatMap { set in
            let own = sets.count > 1 ? merits(inside: set[0]) : []
            return set.map {
                Copy(item: $0, merits: (own ?? []).union(merits(beside: $0)), unreadSet: own == nil ? set[0].id : nil)
            }
        }
        var groups: [[Item]] = []
        while var best = copies.first {
            for copy in copies.dropFirst() where pixels(copy.item) == pixels(best.item) {
                // A file that was saved again, later and in more bytes, has gained nothing.
                let isLeaner =
                    copy.merits == best.merits && copy.item.size < best.item.size
                    && copy.item.modified <= best.item.modified
                if copy.merits.rawValue.nonzeroBitCount > best.merits.rawValue.nonzeroBitCount
                    || (isLeaner && isSame(copy.item, best.item))
                {
                    best = copy
                }
            }
            func isCovered(_ copy: Copy) -> Bool {
                best.merits.isSuperset(of: copy.merits) && [nil, best.unreadSet].contains(copy.unreadSet)
            }
            groups.append([best.item] + copies.filter { $0.item != best.item && isCovered($0) }.map(\.item))
            copies.removeAll(where: isCovered)
        }
        return groups.filter { $0.count > 1 }
    }

    /// Nil if they cannot be known. Without ExifTool, the EXIF data of the usual formats is still read.
    private func merits(inside item: Item) -> Merits? {
        guard let content = try? safe.reader(of: item, isForThumbnail: true),
            let (found, failure) = try? facts.read(content),
            case .picture(let format) = try? content.kind(),
            failure.map({ $0.isLackOfThisMachine && !format.isRare }) != false,
            let picture = try? pictures.still(in: item, within: Extent(1, 1))
        else { return nil }
        var merits: Merits = found.hasPlace ? .place : []
        if found.stated.map({ $0.source < .edited }) == true { merits.insert(.date) }
        if picture.motionStart != nil { merits.insert(.motion) }
        return merits
    }

    private func merits(beside item: Item) -> Merits {
        (followers[item.id] ?? []).reduce(item.givenDate == nil ? [] : .date) {
            $0.union(Companions.isClip($1) ? .motion : .rawFile)
        }
    }
}
