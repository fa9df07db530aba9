import PairSafeCrypto

extension Secret {
    package convenience init(_ bytes: [UInt8]) {
        self.init(count: bytes.count) { $0.update(from: bytes, count: bytes.count) }
    }

    package var exposed: [UInt8] { withBytes { Array($0) } }
}

extension Key {
    package var exposed: [UInt8] { secret.exposed }
}

extension [UInt8] {
    /// A copy with one bit of that byte changed. The bit varies with the place.
    package func flipped(at index: Int) -> [UInt8] {
        var copy = self
        copy[index] ^= 1 << UInt8(index % 8)
        return copy
    }
}

/// SplitMix64, so that a seed repeats a failure.
package struct SeededRandom: RandomNumberGenerator {
    private var state: UInt64

    package init(seed: Int) { state = UInt64(seed) }

    package mutating func next() -> UInt64 {
        state &+= 0x9e37_79b9_7f4a_7c15
        let first = (state ^ state >> 30) &* 0xbf58_476d_1ce4_e5b9
        let second = (first ^ first >> 27) &* 0x94d0_49bb_1331_11eb
        return second ^ second >> 31
    }

    package mutating func number(_ range: ClosedRange<Int>) -> Int { Int.random(in: range, using: &self) }
    package mutating func flag() -> Bool { next() & 1 == 1 }
    package mutating func id<Kind>() -> Identifier<Kind> { Identifier(high: next(), low: next()) }

    package mutating func bytes(_ count: Int) -> [UInt8] {
        (0...count / 8).map { _ in next().littleEndian }.withUnsafeBytes { Array($0.prefix(count)) }
    }
}
