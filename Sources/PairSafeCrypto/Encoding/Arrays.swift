import CSodium

extension Array {
    /// Consecutive runs of `size` elements; the last may be shorter.
    package func pieces(of size: Int) -> [[Element]] {
        stride(from: 0, to: count, by: size).map { Array(self[$0..<Swift.min($0 + size, count)]) }
    }

    /// Sorts places in one flat copy of the keys, since moving large elements about is what makes a sort slow.
    package func sorted(byBytes key: (Element) -> [UInt8]) -> [Element] {
        var keys: [UInt8] = [0]
        let places = enumerated().map { index, element in
            let bytes = key(element)
            keys += bytes
            return (index: index, start: keys.count - bytes.count, count: bytes.count)
        }
        defer { keys.wipe() }
        return keys.withUnsafeBytes { keys in
            guard let base = keys.baseAddress else { return [] }
            return places.sorted { left, right in
                let order = memcmp(base + left.start, base + right.start, Swift.min(left.count, right.count))
                return order == 0 ? left.count < right.count : order < 0
            }.map { self[$0.index] }
        }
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
