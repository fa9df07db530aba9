/// Finds the hashes that differ from one in a few bits, without looking at the rest. Two that differ in up to 11 bits
/// differ in at most 2 within one of their four quarters, so only those neighbours of each quarter are looked up.
package struct HashIndex {
    package static let mostDifferingBits: Int = 11
    /// Bounds the work when thousands of pictures have one hash, as the pages of one form do.
    private static let mostPerBucket: Int = 512
    private static let flips: [Int] = (0..<1 << 16).filter { $0.nonzeroBitCount <= 2 }

    private var hashes: [UInt64] = []
    private var buckets: [[Int32]] = Array(repeating: [], count: 4 << 16)

    package init() {}

    /// Hashes are numbered from 0, in the order of their coming.
    package mutating func append(_ hash: UInt64) {
        for bucket in Self.buckets(of: hash) { buckets[bucket].append(Int32(hashes.count)) }
        hashes.append(hash)
    }

    package func numbers(near hash: UInt64) -> Set<Int> {
        var found: Set<Int> = []
        for bucket in Self.buckets(of: hash) {
            for flip in Self.flips {
                for number in buckets[bucket ^ flip].suffix(Self.mostPerBucket)
                where (hashes[Int(number)] ^ hash).nonzeroBitCount <= Self.mostDifferingBits {
                    found.insert(Int(number))
                }
            }
        }
        return found
    }

    /// Each quarter takes bits from all over the hash, since alike pictures share their coarsest waves.
    private static func buckets(of hash: UInt64) -> [Int] {
        (0..<4).map { quarter in
            (0..<16).reduce(quarter) { $0 << 1 | Int(hash >> ($1 * 4 + (quarter + $1 / 2) % 4) & 1) }
        }
    }
}
