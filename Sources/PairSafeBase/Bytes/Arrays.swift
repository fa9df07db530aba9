import Glibc

extension Array {
    /// Consecutive runs of `size` elements; the last may be shorter.
    package func pieces(of size: Int) -> [[Element]] {
        stride(from: 0, to: count, by: size).map { Array(self[$0..<Swift.min($0 + size, count)]) }
    }
}

extension ArraySlice {
    /// By binary search: the part that follows all that `isBefore`, and lasts while `isWithin`. The elements must come
    /// in that order.
    package func run(after isBefore: (Element) -> Bool, while isWithin: (Element) -> Bool) -> ArraySlice<Element> {
        let start = end(of: isBefore)
        return self[start..<self[start...].end(of: isWithin)]
    }

    private func end(of isInside: (Element) -> Bool) -> Int {
        var (low, high) = (startIndex, endIndex)
        while low < high {
            let middle = (low + high) / 2
            if isInside(self[middle]) { low = middle + 1 } else { high = middle }
        }
        return low
    }
}

extension [UInt8] {
    /// The order of `lexicographicallyPrecedes`, at the speed of `memcmp`.
    package func precedes(_ other: [UInt8]) -> Bool {
        let order = memcmp(self, other, Swift.min(count, other.count))
        return order == 0 ? count < other.count : order < 0
    }
}
