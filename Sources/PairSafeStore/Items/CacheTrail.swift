import PairSafeSystem

/// Hands the memory behind large writes back to the system. Data that nobody is about to read would only push
/// other things out of the cache, and writing into pages that were just freed is faster than finding new ones.
package struct CacheTrail {
    private static let smallestStep: Int = 1 << 20
    private static let usualStep: Int = 4 << 20
    /// How far behind the writing the cache is cleared. By then the disk has usually caught up.
    private static let length: Int = 48 << 20

    private var steps: [(file: any DiskFile, range: Range<Int>)] = []

    package init() {}

    /// Call after each write, of a file that is written from its start to `size`.
    package mutating func follow(_ file: any DiskFile, written: Range<Int>, of size: Int) {
        let start = written.lowerBound / Self.usualStep * Self.usualStep
        let isEnd = written.upperBound == size && size >= Self.smallestStep
        guard isEnd || written.upperBound >= start + Self.usualStep else { return }
        if isEnd { file.startWriting(start..<size) }
        steps.append((file, start..<written.upperBound))
        while steps.count > Self.length / Self.smallestStep || steps.reduce(0, { $0 + $1.range.count }) > Self.length {
            let (file, range) = steps.removeFirst()
            file.uncache(0..<range.upperBound)
        }
    }
}
