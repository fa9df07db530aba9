import CSodium

extension Array {
    /// Consecutive runs of `size` elements; the last may be shorter.
    package func pieces(of size: Int) -> [[Element]] {
        stride(from: 0, to: count, by: size).map { Array(self[$0..<Swift.min($0 + size, count)]) }
    }
}

extension [UInt8] {
    /// The order of `lexicographicallyPrecedes`, at the speed of `memcmp`.
    package func precedes(_ other: [UInt8]) -> Bool {
        let order = memcmp(self, other, Swift.min(count, other.count))
        return order == 0 ? count < other.count : order < 0
    }
}
